"""Whole-column operations on NumPy and Arrow arrays: encoding, hashing and sorting."""
