"""The pages. They know Airflow only through a `Host`, and write only through the stages."""
