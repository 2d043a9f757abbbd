"""Scraped product names and prices in, stable labelled categories out."""
