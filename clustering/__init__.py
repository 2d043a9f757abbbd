"""Names or arrays in, cluster labels out."""
