"""Commands on indices."""
