"""Scraped product names and prices in, stable labelled categories out."""

import os

# Great Expectations reads these as it is imported.
os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
