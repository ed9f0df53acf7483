"""Splits and protocols. They are handed estimators and metrics, and name none."""
