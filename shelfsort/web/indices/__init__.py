"""The pages on indices and relaunches."""
