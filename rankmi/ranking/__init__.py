"""`rank`: which attributes to use, which way and how heavily; and the result."""
