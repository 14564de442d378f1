"""Where a flying shape meets the scene: its first touch, its impacts, and how it is left."""
