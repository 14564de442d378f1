"""The meshes around a flight, as bodies to bounce on or to avoid."""
