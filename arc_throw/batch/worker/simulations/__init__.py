"""Make a shot's simulations play in its own file, whichever frame is rendered first."""
