from shelfsort.cli import main

main()
