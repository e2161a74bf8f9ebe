"""Which attributes belong: three methods, how many to keep, and how sure that is."""
