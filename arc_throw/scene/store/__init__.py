"""Throws as they are stored in a .blend file, and what the user has done to them since."""
