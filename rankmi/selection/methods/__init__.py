"""The four selection methods."""
