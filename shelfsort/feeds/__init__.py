"""Files to records: formats, columns, prices, pack sizes and expectations."""
