"""Files and frames in, a problem out; tables and maps written."""
