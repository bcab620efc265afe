"""Auto for water and power models: their solution is the prior, and the readings correct it."""
