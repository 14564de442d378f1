"""A flight against the scene's geometry: bounces, rolling and obstacles."""
