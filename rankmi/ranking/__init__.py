"""From attributes to the rows' scores and ranks."""
