"""Read poses and meshes on the frames of a throw, without stepping the user's scene."""
