"""Airflow wiring: schedules, retries, timeouts and edges."""
