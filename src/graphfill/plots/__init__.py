"""Tables in, figures and the report out."""
