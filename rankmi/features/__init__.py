"""Turn a table into features: decide the role of each column, and encode its values as ranks."""
