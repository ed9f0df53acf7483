"""A setting, the keys of its results, and which of them are missing."""
