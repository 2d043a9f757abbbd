"""Releases, people's decisions, and taking either back."""
