"""Airflow on this machine, for `shelfsort up` and the demo."""
