"""Blender's rigid bodies, in a scratch scene, as the engine of hull landings."""
