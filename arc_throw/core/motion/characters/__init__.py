"""A character in flight: its mass, its changing pose, and the spin that follows from them."""
