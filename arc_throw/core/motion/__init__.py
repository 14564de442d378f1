"""A flight as a function of time: its segments, the air, its spin and its clock."""
