"""The default classifier: base learners, stacked by cross-validation. Start at `model`."""
