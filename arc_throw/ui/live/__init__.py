"""What the interface knows of the scene, and keeping that and the keys up to date."""
