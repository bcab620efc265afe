"""Numerics for edges: imputation, sensors, spectra and synthetic flows."""
