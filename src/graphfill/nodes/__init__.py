"""Numerics for nodes: compatibilities, propagation and planted graphs."""
