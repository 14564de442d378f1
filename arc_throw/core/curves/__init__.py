"""Keyframes as plain data: fitting a flight, splicing it into a curve, and undoing that."""
