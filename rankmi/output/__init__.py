"""Results on a terminal, as JSON, CSV or a workbook. They compute nothing."""
