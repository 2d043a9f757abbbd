"""The schema, the public views and every query, as SQL files."""
