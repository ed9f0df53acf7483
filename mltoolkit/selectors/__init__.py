"""Feature selectors. Import them from `mltoolkit`."""
