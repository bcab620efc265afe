"""Networks from files: one reader per format, and downloads."""
