"""Groups of features that measure the same thing."""
