"""Fill in what was not measured on a network: flows on edges, classes on nodes."""
