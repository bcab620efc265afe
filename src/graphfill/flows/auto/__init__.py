"""The default for flows: a Gaussian model that tunes itself to the readings."""
