"""Whether higher or lower values of a feature are better."""
