"""Run an EPANET model at the times of the readings."""
