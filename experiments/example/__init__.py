"""A small sheet to try the commands on. Its tickets are model-written and model-labelled."""
