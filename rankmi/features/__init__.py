"""DataFrame to ranked attributes: each column's role, and its encoding as ranks."""
