"""The pages on categories, products and the methods."""
