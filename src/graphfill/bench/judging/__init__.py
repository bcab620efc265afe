"""Hold our results against the papers: their curves, and what they say in words."""
