"""Blender's objects, curves and actions, and changing them all or not at all."""
