"""Rows and columns, from text and workbooks as people really save them."""
