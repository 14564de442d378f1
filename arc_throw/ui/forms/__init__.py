"""Settings as Blender properties, and text and units for showing them."""
