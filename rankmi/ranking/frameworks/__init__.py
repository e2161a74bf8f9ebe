"""A framework: the table in which a user sets out groups, directions and weights."""
