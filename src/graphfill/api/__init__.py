"""The Python functions: they read the input, call the numerics, and word the result."""
