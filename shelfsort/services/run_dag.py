"""Run the nightly DAG once in this process, with no scheduler: `python -m ... FOLDER`."""

import sys

from shelfsort.dags.nightly import nightly_dag

if __name__ == "__main__":
    # A failure should show at once, and `test` reports it only in the run's state.
    for each in nightly_dag.tasks:
        each.retries = 0
    sys.exit(nightly_dag.test(run_conf={"paths": sys.argv[1:]}).state != "success")
