"""Airflow registration."""
