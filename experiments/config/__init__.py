"""From a command line to the resolved config of each setting."""
