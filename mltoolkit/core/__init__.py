"""Types, checks of input, declared shapes and atomic files. Nothing here imports the rest of the toolkit."""
