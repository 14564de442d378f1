"""Build the scene that `arc-throw demo` throws in."""
