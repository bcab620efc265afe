"""Plumbing that every layer shares: array types, files, compiled kernels, progress, wording."""
