"""Why one row stands where it does, and what would gain it a place."""
