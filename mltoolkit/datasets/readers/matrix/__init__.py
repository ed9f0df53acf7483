"""Formats that hold bare matrices of features and labels: MAT, NPZ, NPY and LIBSVM."""
