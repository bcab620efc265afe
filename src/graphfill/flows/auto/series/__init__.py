"""Auto for readings over time: fill the gaps of each meter, then spread over the other edges."""
