"""Sparse linear algebra that the flow and node methods share."""
