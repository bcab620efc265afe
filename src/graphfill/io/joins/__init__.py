"""Join other tables to a network: flows, labels and facts about nodes."""
