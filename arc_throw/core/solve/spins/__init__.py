"""Choosing the spin that the settings ask for, for an object or a character."""
