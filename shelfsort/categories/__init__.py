"""Names to categories: fitting, nightly assignment and labels."""
