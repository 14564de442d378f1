"""Choosing one arc among all that hit: the rules, the shooting method and steering."""
