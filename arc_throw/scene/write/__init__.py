"""Write a flight as keys and constraints, check it by playback, and take it out again."""
