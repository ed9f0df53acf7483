"""MLflow, as a view of the three frames. It is written to, and never read for a result."""
