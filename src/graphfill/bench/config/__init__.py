"""The validated model of `config.yaml`."""
