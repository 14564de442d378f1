"""The entry point of a child process where Blender is the bpy module; see `run.process`."""

import bpy  # noqa: F401  (first, as mathutils exists only once bpy is loaded)

from .serving import serve

serve()
