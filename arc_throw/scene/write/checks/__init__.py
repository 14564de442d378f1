"""The refusals and warnings before a flight is written, and from playing it back."""
