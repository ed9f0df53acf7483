"""Estimators that wrap others, and choose their parameters or thresholds on held-out rows."""
