"""Sheets of any kind. Each becomes a DataFrame, and the types that it lacks are found from its cells."""
