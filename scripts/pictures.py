"""Set up Blender, then render the manual's pictures of the demo and of the recipes in its scene."""

import argparse
import sys

from environment import ROOT, add_blender_option, prepare, run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_blender_option(parser)
    parser.add_argument("names", nargs="*", metavar="FILE", help="in docs/images; by default all")
    options = parser.parse_args()
    python = prepare(options.blender, "test")
    return run([python, ROOT / "scripts" / "manual" / "render_pictures.py", *options.names])


if __name__ == "__main__":
    sys.exit(main())
