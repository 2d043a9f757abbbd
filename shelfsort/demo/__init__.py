"""Synthetic shops for the demo."""
