"""Random sequences of an animator's edits between throws, updates and clears.

After each, every throw is right in playback or is marked, and nothing of the user's is gone.
"""

import random
from collections import Counter

import bpy
import numpy as np
import pytest

import arc_throw
from arc_throw import ThrowError
from tests.support.building import box, constrain, curves, empty, fresh_scene, key, swinging_rig
from tests.support.editing import duplicate, nudge, reload, slide
from tests.support.playback import gap, parabola, path, place, poses, snapshot

STEPS = 12


class Animator:
    """Edits a scene, and keeps its own account of what is the user's. Objects go by name."""

    def __init__(self, seed, folder):
        self.draw, self.folder, self.seen = random.Random(seed), folder, Counter()
        self.scene = fresh_scene()
        swinging_rig()
        empty("Stand", (0, 1, 0))
        empty("Target", (5, 0, 0.5))
        prop = box("Prop", location=(0.1, 0, 0.2))
        grip = self.draw.choice(["none", "Stand", "Rig", "constraint"])
        if grip == "constraint":
            constrain(prop, "CHILD_OF", bpy.data.objects["Rig"], "hand")
        elif grip != "none":
            self.parent_to(prop, grip)
        if self.draw.random() < 0.4:
            key(prop, "location", {1: (0, 0, 0), 5: (0.1, 0, 0.2)})
        self.props = ["Prop"]
        self.objects = set(bpy.data.objects.keys())
        self.keys = {"Prop": self.keys_on(prop)}
        self.constraints = {"Prop": prop.constraints.keys()}

    @staticmethod
    def keys_on(obj):
        return {
            (curve.data_path, curve.array_index, point.co.x): point.co.y
            for curve in curves(obj)
            for point in curve.keyframe_points
        }

    @staticmethod
    def parent_to(prop, name):
        prop.parent = bpy.data.objects.get(name)
        if prop.parent:
            prop.parent_type = "BONE" if name == "Rig" else "OBJECT"
            prop.parent_bone = "hand" if name == "Rig" else ""

    def frames_in_flight(self, prop):
        spans = (stored.result for stored in arc_throw.stored(prop))
        return {f for s in spans for f in range(int(s.release_frame) - 2, int(s.end_frame) + 2)}

    # The edits

    def key(self, prop):
        frame = self.draw.choice(sorted(set(range(2, 120)) - self.frames_in_flight(prop)))
        name = self.draw.choice(["location", "rotation_euler"])
        prop.hide_viewport = False
        nudge(prop, frame, name, [self.draw.uniform(0.05, 0.2) for _ in range(3)])
        keyed = self.keys_on(prop)
        self.keys[prop.name] |= {(name, i, frame): keyed[name, i, frame] for i in range(3)}

    def slide(self, prop):
        frames = self.draw.choice([-2, 3, 20])
        slide(prop, frames)
        if self.draw.random() < 0.7:
            slide(bpy.data.objects["Rig"], frames)
        self.keys[prop.name] = {
            (name, index, frame + frames): value
            for (name, index, frame), value in self.keys[prop.name].items()
        }
        # Copies that share its action have slid too.
        for other in map(bpy.data.objects.get, self.props):
            if other != prop and curves(other) and curves(other) == curves(prop):
                self.keys[other.name] = dict(self.keys[prop.name])

    def duplicate(self, prop):
        prop.hide_viewport = False
        prop.hide_set(False)
        twin = duplicate(prop)
        self.props.append(twin.name)
        self.objects.add(twin.name)
        self.keys[twin.name] = dict(self.keys[prop.name])
        self.constraints[twin.name] = self.constraints[prop.name]

    def reparent(self, prop):
        self.parent_to(prop, self.draw.choice(["none", "Stand", "Rig"]))

    def animate_the_stand(self, _prop):
        spot = self.draw.uniform(-1, 1), 1, 0
        key(bpy.data.objects["Stand"], "location", {1: (0, 1, 0), self.draw.randint(20, 90): spot})

    def move_the_target(self, _prop):
        target = bpy.data.objects["Target"]
        target.location.y, target.rotation_euler.z = self.draw.uniform(-2, 2), self.draw.random()

    def film_the_helper(self, prop):
        for stored in arc_throw.stored(prop)[:1]:
            if stored.helper:
                camera = empty("Camera")
                constrain(camera, "TRACK_TO", stored.helper)
                self.objects.add(camera.name)

    def hide(self, prop):
        obj = self.draw.choice([prop, bpy.data.objects["Rig"], bpy.data.objects["Target"]])
        obj.hide_viewport = not obj.hide_viewport

    def scrub(self, _prop):
        self.scene.frame_set(self.draw.randint(1, 100))

    def save_and_reopen(self, _prop):
        reload(self.folder)
        self.scene = bpy.context.scene

    # The add-on's calls

    def throw(self, prop):
        settings = {
            "frame": self.draw.choice([10, 10, 24.5, 60]),
            "max_height": self.draw.uniform(0.3, 1),
            "height_from": "HIGHEST",
            "turns": self.draw.choice([None, 1.3]),
            "ending": self.draw.choice(["STOP", "STICK"]),
        }
        call = self.draw.choice([arc_throw.throw, arc_throw.throw, arc_throw.volley])
        self.call(prop, lambda: call(prop, bpy.data.objects["Target"], **settings))

    def update(self, prop):
        if self.call(prop, lambda: arc_throw.update(prop)):
            throws = arc_throw.stored(prop)
            last_edited = max((i for i, s in enumerate(throws) if s.edited), default=-1)
            assert not any(stored.is_stale() for stored in throws[last_edited + 1 :])

    def clear(self, prop):
        releases = [stored.frame for stored in arc_throw.stored(prop)]
        if self.call(prop, lambda: arc_throw.clear(prop)):
            assert not arc_throw.stored(prop)
            assert prop.constraints.keys() == self.constraints[prop.name]
            found = self.keys_on(prop)
            # A key at the release may keep the grip from their later ones.
            theirs = self.keys[prop.name]
            holds = [where for where in found if where[2] in releases and where not in theirs]
            assert all(any(k[:2] == at[:2] and k[2] > at[2] for k in theirs) for at in holds)
            theirs |= {where: found[where] for where in holds}
            assert found == pytest.approx(self.keys[prop.name], abs=1e-6)

    def call(self, prop, step):
        """Return whether it was done. A refusal changes nothing, and no bystander moves."""
        others = [bpy.data.objects[name] for name in self.props if name != prop.name]
        before, played = snapshot(), self.playback(others)
        try:
            step()
        except ThrowError:
            self.seen["refused"] += 1
            assert snapshot() == before
            return False
        assert np.abs(self.playback(others) - played).max(initial=0) < 1e-6
        return True

    def playback(self, objects):
        with Showing(self.scene):
            return np.array([poses(obj, range(1, 120, 17)) for obj in objects])

    def check(self):
        assert self.objects <= set(bpy.data.objects.keys())
        for name in self.objects:
            for constraint in bpy.data.objects[name].constraints:
                assert constraint.target
        for prop in map(bpy.data.objects.get, self.props):
            throws = arc_throw.stored(prop)
            marks = [stored.edited or stored.is_stale() for stored in throws]
            with Showing(self.scene):
                ends = [stored.frame for stored in throws[1:]]
                for stored, is_marked, end in zip(throws, marks, [*ends, 1e9], strict=False):
                    self.seen["marked" if is_marked else "right"] += 1
                    if not is_marked:
                        check_flight(prop, stored.result, end)
                # The marks are the same wherever the playhead is and whatever is hidden.
                again = [stored.edited or stored.is_stale() for stored in arc_throw.stored(prop)]
                assert again == marks

    def run(self):
        edits = [
            *[self.key, self.throw, self.update] * 3,
            *(self.slide, self.duplicate, self.reparent, self.animate_the_stand, self.hide),
            *(self.move_the_target, self.film_the_helper, self.scrub, self.save_and_reopen),
            self.clear,
        ]
        for edit in self.throw, *(self.draw.choice(edits) for _ in range(STEPS)):
            name = self.draw.choice(self.props)
            print(edit.__name__, name)
            edit(bpy.data.objects[name])
            if edit != self.scrub and self.draw.random() < 0.5:
                self.check()
        self.check()
        for name in self.props:
            self.clear(bpy.data.objects[name])
        return self.seen


class Showing:
    """Reveals everything, as Blender does not animate what is hidden, and then puts all back."""

    def __init__(self, scene):
        self.scene = scene

    def __enter__(self):
        self.frame = self.scene.frame_current
        self.hidden = [obj for obj in bpy.data.objects if obj.hide_viewport]
        for obj in self.hidden:
            obj.hide_viewport = False

    def __exit__(self, *_):
        for obj in self.hidden:
            obj.hide_viewport = True
        self.scene.frame_set(self.frame)


def check_flight(prop, throw, next_release):
    """From where it was, under gravity, onto the target, and not away from it at once."""
    start, land = throw.release_frame, throw.land_frame
    frames = np.linspace(start, min(land, next_release - 0.05), 6)
    target = np.array(bpy.data.objects["Target"].location)
    wanted = parabola(place(prop, start), target, (land - start) / 24, (frames - start) / 24)
    assert gap(path(prop, frames), wanted) < 1e-3
    assert gap(*path(prop, [start - 0.02, start])) < 0.02
    if next_release > land + 0.1:
        assert gap(place(prop, land + 0.05), target) < 0.05


@pytest.mark.parametrize("seeds", [range(5), pytest.param(range(5, 20), marks=pytest.mark.slow)])
def test_each_throw_is_right_or_marked_and_nothing_is_lost(seeds, tmp_path):
    seen = sum((Animator(seed, tmp_path).run() for seed in seeds), Counter())
    assert seen["right"] > seen["refused"]
    assert seen["right"] >= 10
    assert seen["marked"] > 0
