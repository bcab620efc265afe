"""The papers' experiments: files in, a tidy table out."""
