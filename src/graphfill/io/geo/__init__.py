"""Maps: coordinate systems, lines that make a network, and points that are snapped to it."""
