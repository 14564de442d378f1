"""The steps behind each public call."""
