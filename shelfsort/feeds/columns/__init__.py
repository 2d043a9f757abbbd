"""Which column holds which field, by its header and its cells."""
