"""Every guess that rankmi makes from a name or a value."""
