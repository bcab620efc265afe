"""The default node classifier: several models of the graph, pooled by their held-out record."""
