"""MLflow, as a view of the table."""
