"""Commands on codes."""
