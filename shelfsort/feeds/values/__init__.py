"""What a cell says: a number, a price, a size or a day."""
