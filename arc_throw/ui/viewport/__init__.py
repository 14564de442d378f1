"""The preview and its handles in the 3D Viewport."""
