"""The pages on codes."""
