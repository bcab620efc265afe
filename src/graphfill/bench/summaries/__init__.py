"""Tables for a paper: means, spreads and paired tests, as CSV, Markdown and LaTeX."""
