"""Terminal, JSON, CSV and figures: they draw results and compute nothing."""
