"""CSV, JSON, Parquet and Excel files as tables of text cells."""
