"""The ways in which an object turns in flight, and after it."""
