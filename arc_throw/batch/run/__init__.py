"""Take shots through baking and rendering, in child processes or on a farm."""
