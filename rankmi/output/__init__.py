"""The ways to present a result: terminal tables, JSON, CSV, workbooks, plots and the report."""
