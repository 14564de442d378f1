"""What the sidebar proposes for a target and for a size."""

import bpy
import pytest

from arc_throw.ui.forms import conversion, proposals
from arc_throw.ui.forms.properties import NO_CHOICE
from arc_throw.ui.live.session import session
from tests.support import building
from tests.ui.driving import look, select, shown, wait


def aimed(thing, target):
    select(thing)
    look()
    settings = bpy.context.scene.arc_throw.settings
    settings.target = target
    look()
    return settings


def given(settings):
    return {n: v for n, v in conversion.read(settings).given.items() if n != "target"}


def pick(settings, surface):
    if not proposals.is_ending_chosen(settings):
        proposals.withdraw(settings)
        occasion = proposals.Occasion.of(surface, False, look().flight).under(settings)
        proposals.propose(settings, proposals.endings(settings, occasion)[0], occasion)
    return given(settings)


def test_a_floor_settles_and_a_wall_takes_only_a_blade(hoop):
    settings = aimed(building.knife(), hoop)
    assert pick(settings, "WALL").keys() == {"spin", "land_rotation", "depth", "quiver"}
    assert pick(settings, "FLOOR") == {"ending": "SETTLE", "contact": "BOTTOM"}
    settings = aimed(building.ball(), hoop)
    assert pick(settings, "FLOOR")["max_height"] == 1.2
    assert pick(settings, "WALL") == {"ending": "BOUNCE"}


def test_a_preset_proposes_again_for_what_was_picked(hoop):
    settings = aimed(building.knife(), hoop)
    pick(settings, "FLOOR")
    settings.shown_preset = "KNIFE"
    assert given(settings).keys() == {"preset", "depth", "quiver"}
    settings.shown_preset = "CRATE"
    assert given(settings) == {"preset": "CRATE", "ending": "SETTLE", "contact": "BOTTOM"}


@pytest.mark.parametrize("ending", ["STOP", "BOUNCE", "SIMULATE"])
def test_the_users_own_ending_stays(ball, hoop, ending):
    settings = aimed(ball, hoop)
    pick(settings, "FLOOR")
    settings.ending = ending
    pick(settings, "FLOOR")
    assert settings.ending == ending


@pytest.mark.parametrize(("is_open", "ending"), [(True, "STICK"), (False, "STOP")])
def test_a_bone_catches_unless_a_script_set_it(ball, is_open, ending):
    settings = aimed(ball, building.swinging_rig())
    session.wants_trials = is_open
    settings.target_bone = "hand"
    assert settings.ending == ending


@pytest.mark.parametrize(("size", "turns"), [(2, 0.5), (0.6, 2), (0.1, 3)])
def test_tumble_turns_as_often_as_suits_the_size(hoop, size, turns):
    settings = aimed(building.box(size=(size,) * 3, location=(0, 0, 1)), hoop)
    settings.spin = "TUMBLE"
    assert look().result.turns == turns


def test_after_the_defaults_an_ending_is_proposed_again(ball, hoop):
    settings = aimed(ball, hoop)
    pick(settings, "FLOOR")
    settings.ending = "BOUNCE"
    settings.shown_preset = NO_CHOICE
    assert pick(settings, "FLOOR")["ending"] == "SETTLE"


@pytest.mark.parametrize("name", ["curve", "topspin", "sidespin"])
def test_a_bend_stays_with_its_object(ball, hoop, name):
    settings = aimed(ball, hoop)
    settings.shown_preset = "FOOTBALL"
    setattr(settings, f"shown_{name}", 0.125)
    look()
    select(building.ball("Other"))
    look()
    assert given(settings) == {"preset": "FOOTBALL"}
    select(ball)
    look()
    assert given(settings)[name] == 0.125


@pytest.mark.parametrize("is_picked_first", [True, False])
def test_a_volley_is_proposed_an_ending_that_instances_can_have(ball, hoop, is_picked_first):
    settings, options = aimed(ball, hoop), bpy.context.scene.arc_throw
    options.mode = "SINGLE" if is_picked_first else "VOLLEY"
    pick(settings, "FLOOR")
    options.mode, options.volley.copies, options.volley.instances = "VOLLEY", 50, True
    assert given(settings) == {"contact": "BOTTOM"}
    assert not look().refusal
    options.mode = "SINGLE"
    assert settings.ending == "SETTLE"


@pytest.mark.parametrize("name", ["bank", "shown_curve"])
def test_a_proposed_rest_gives_way_to_a_bank_or_a_curve(ball, hoop, name):
    building.floor()
    hoop.location, wall = (5, 0, 0), building.box("Wall", (8, 0.1, 3), (3, 2, 1.5))
    settings = aimed(ball, hoop)
    before = pick(settings, "FLOOR")
    setattr(settings, name, wall if name == "bank" else 0.05)
    assert (settings.ending, look().refusal) == ("BOUNCE", "")
    settings.bank, settings.use_curve, settings.use_terminal_speed = None, False, False
    assert given(settings) == before


def test_a_chosen_rest_stays_for_a_bank_and_a_volley(ball, hoop):
    settings = aimed(ball, hoop)
    pick(settings, "WALL")
    settings.ending, settings.bank = "SETTLE", building.box("Wall")
    bpy.context.scene.arc_throw.mode = "VOLLEY"
    assert settings.ending == "SETTLE"


def test_a_visit_to_the_volley_keeps_the_turns_and_a_rest_that_was_passed_over(hoop):
    settings = aimed(building.box("Crate", (1, 1, 1), (0, 0, 1)), hoop)
    settings.spin, occasion = "TUMBLE", proposals.Occasion.of("FLOOR", False, look().flight)
    proposals.propose(settings, proposals.endings(settings, occasion)[1], occasion)
    proposals.suit_turns(settings, look().flight)
    before = given(settings)
    assert (before["ending"], before["turns"]) == ("BOUNCE", 1)
    for mode in "VOLLEY", "SINGLE":
        bpy.context.scene.arc_throw.mode = mode
    assert given(settings) == before


def test_a_bank_on_a_keyed_throw_leaves_nothing_to_the_next_object(ball, hoop):
    building.floor()
    hoop.location = 5, 0, 0
    pick(aimed(ball, hoop), "FLOOR")
    bpy.ops.arc_throw.throw(use_panel=True)
    wait()
    shown().bank = building.box("Wall", (8, 0.1, 3), (3, 2, 1.5))
    assert shown().ending == "BOUNCE"
    wait()
    assert given(aimed(building.ball("Other"), building.empty("Mark", (4, 0, 0)))) == {}
