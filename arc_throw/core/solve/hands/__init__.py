"""Both ends of a flight in a hand: the grip, the blends, and the pops that are left."""
