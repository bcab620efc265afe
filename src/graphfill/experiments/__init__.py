"""The pipeline's steps: files in, a tidy table out."""
