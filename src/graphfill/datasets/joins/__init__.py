"""Join other tables to a network: flows, labels, facts about nodes, and selections."""
