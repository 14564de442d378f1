"""Vectors, rotations and root finding. Nothing here knows of throws."""
