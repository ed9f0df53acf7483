"""From a table of typed columns to X and Y, whatever the format that it came from."""
