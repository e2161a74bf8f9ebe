"""Which attributes belong: four methods, how many to keep, which way, and how sure that is."""
