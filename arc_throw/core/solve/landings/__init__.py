"""Landings of things that are not round, which tumble on their convex hull."""
