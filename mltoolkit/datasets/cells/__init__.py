"""What the cells of a sheet hold, as it declares no types: numbers, categories, text or tags."""
