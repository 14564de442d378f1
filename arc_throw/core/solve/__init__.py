"""From the settings and the scene, as plain data, to the flight that hits."""
