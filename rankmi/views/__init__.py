"""Terminal, JSON, CSV, plots and the report page: they draw results and compute nothing."""
