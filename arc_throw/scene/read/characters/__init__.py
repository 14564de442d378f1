"""A rigged character as masses on its bones, and its poses along a flight."""
