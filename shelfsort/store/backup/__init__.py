"""The database and the settings into one file, and back."""
