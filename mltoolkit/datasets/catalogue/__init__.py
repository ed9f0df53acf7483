"""The named data sets: what is known of each, and how its files are obtained."""
