"""Draw previews into a buffer, and save the pixels. A process of its own, as it starts the GPU."""

import sys

import bpy
import gpu
import numpy as np
from mathutils import Matrix

import arc_throw
from arc_throw import ui
from arc_throw.ui.live.session import session
from arc_throw.ui.viewport import overlay
from tests.support import building
from tests.ui.driving import select, wait

SIZE = 500
# From the front, 50 pixels to a metre, with the origin at pixel (50, 50).
FRONT = Matrix([(0.2, 0, 0, -0.8), (0, 0, 0.2, -0.8), (0, 0.01, 0, 0), (0, 0, 0, 1)])
PIXELS = Matrix([(2 / SIZE, 0, 0, -1), (0, 2 / SIZE, 0, -1), (0, 0, 1, 0), (0, 0, 0, 1)])


def picture():
    wait()
    previews = [preview for _tracked, preview in session.previews()]
    buffer = gpu.types.GPUOffScreen(SIZE, SIZE)
    with buffer.bind():
        target = gpu.state.active_framebuffer_get()
        target.clear(color=(0, 0, 0, 1), depth=1)
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(FRONT)
        overlay.draw_paths(bpy.context, previews, session.focus.ghost)
        gpu.matrix.load_projection_matrix(PIXELS)
        overlay.draw_marks(bpy.context, previews, overlay.View(np.array(FRONT), (SIZE, SIZE), SIZE))
        pixels = np.array(target.read_color(0, 0, SIZE, SIZE, 4, 0, "UBYTE").to_list())
    buffer.free()
    return pixels[..., :3]


def main(path):
    gpu.init()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ui.register()
    box, target = building.box(size=(0.6, 0.6, 0.6)), building.empty("Target", (8, 0, 0))
    select(box)
    arc_throw.throw(box, target, max_height=2)
    pictures = {"keyed": picture()}
    building.box("Wall", (0.2, 2, 3), (2, 0, 1.5))
    pictures["blocked"] = picture()
    target.location.z = 6
    pictures["refused"] = picture()
    np.savez(path, **pictures)
    ui.unregister()


if __name__ == "__main__":
    main(sys.argv[1])
