"""Shots that bounce as a ball on their way to the target."""
