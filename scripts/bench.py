"""Set up Blender, then run the benchmarks. Each prints ratios from measurements in one run."""

import argparse
import sys

from environment import ROOT, add_blender_option, prepare, run

BENCHMARKS = (
    "volley",
    "crowd",
    "rig",
    "character",
    "cascade",
    "growth",
    "physics",
    "landing",
    "preview",
    "batch",
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_blender_option(parser)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"any of {', '.join(BENCHMARKS)}; by default all but batch, which takes minutes",
    )
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    python = prepare(options.blender, "test,farm")
    # A process each, so that one's memory and caches do not tilt the next.
    folder = ROOT / "scripts" / "benchmarks"
    return max(run([python, folder / f"{name}.py"]) for name in options.names or BENCHMARKS[:-1])


if __name__ == "__main__":
    sys.exit(main())
