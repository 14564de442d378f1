"""Run the scenario that is named last on the command line, as module.function."""

import sys
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).parent))
module, name = sys.argv[-1].split(".")
import_module("robot").run(getattr(import_module(module), name))
