"""Stand in for the user and for the timer, which background mode does not run."""

import sys
from contextlib import contextmanager

import bpy

from arc_throw.ui.live import handlers
from arc_throw.ui.live.session import session


def select(*objects):
    """Select just these. The last is the active one."""
    layer = bpy.context.view_layer
    layer.update()
    for obj in list(layer.objects.selected):
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    layer.objects.active = objects[-1] if objects else None


def look():
    """Do what happens at once after a change, and return the panel's preview."""
    handlers.refresh(bpy.context)
    return session.preview


def wait():
    """Do all that happens once the mouse has come to rest."""
    for _ in range(50):
        look()
        if handlers.settle(bpy.context):
            return session.preview
    raise AssertionError("It never comes to rest")


def step(direction):
    """Press Ctrl+Z for "undo", or Ctrl+Shift+Z for "redo"."""
    getattr(bpy.ops.ed, direction)()
    handlers.work(bpy.context)
    wait()


def shown():
    return bpy.context.scene.arc_throw.shown


@contextmanager
def calls_of(function):
    """Collect the calls of a function, without replacing it."""
    calls = []

    def note(frame, event, _argument):
        if event == "call" and frame.f_code is function.__code__:
            calls.append(frame.f_lineno)

    sys.setprofile(note)
    try:
        yield calls
    finally:
        sys.setprofile(None)
