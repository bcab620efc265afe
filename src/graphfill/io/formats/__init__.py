"""One reader per format that holds a whole network, and the choice among them."""
