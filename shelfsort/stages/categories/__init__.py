"""Names to categories: encoding, placing, fitting, refits, edits and explaining."""
