"""The report's sections: each one's tables, with the figures that only it has."""
