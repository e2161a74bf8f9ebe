"""File to DataFrame: the table's place in the file, and numbers as people type them."""
