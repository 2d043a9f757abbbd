"""Commands on categories."""
