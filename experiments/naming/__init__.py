"""The keys in which settings differ, and the names that those give them."""
