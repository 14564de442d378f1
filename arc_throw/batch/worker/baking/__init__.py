"""Make a shot's own .blend file from its source."""
