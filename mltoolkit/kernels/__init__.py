"""Numba code with several users, and the control of threads. Private."""
