"""Many flights at once: their random shares, the array solver, the ground and bursts."""
