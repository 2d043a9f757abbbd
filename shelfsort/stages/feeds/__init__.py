"""Files to validated prices: finding, ingest, validation and each shop's health."""
