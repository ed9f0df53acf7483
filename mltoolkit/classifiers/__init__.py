"""Multi-label classifiers. Import them from `mltoolkit`."""
