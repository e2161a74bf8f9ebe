"""The report page. It needs the `plot` extra."""
