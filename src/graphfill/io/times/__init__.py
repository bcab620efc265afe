"""From the cells that say when, to periods on a timeline."""
