"""The script that a child process runs, in a Python with bpy or in a Blender; see `run.process`."""

import sys
from importlib import import_module, util
from pathlib import Path

import bpy  # noqa: F401  (first, as mathutils exists only once bpy is loaded)

# Loaded by its path: a studio's Blender may lack the extension, and the folder that holds this
# package may also hold a NumPy for another Python.
spec = util.spec_from_file_location("arc_throw", Path(__file__).parents[2] / "__init__.py")
assert spec is not None
assert spec.loader is not None
package = sys.modules[spec.name] = util.module_from_spec(spec)
spec.loader.exec_module(package)
import_module("arc_throw.batch.worker.serving").serve()
