"""The panel's fields, and what they pass on."""

import bpy
import pytest

import arc_throw
from arc_throw.core.settings.declarations import SETTINGS, Kind
from arc_throw.core.settings.presets import PRESETS
from arc_throw.core.settings.validation import check_settings
from arc_throw.ui.forms import conversion
from arc_throw.ui.forms.arguments import ThrowArguments
from arc_throw.ui.forms.consistency import IN_PRESETS
from arc_throw.ui.forms.properties import choice_items, choice_number, property_names
from arc_throw.ui.sidebar import fields
from tests.support import building
from tests.ui.driving import look, select


def given(panel):
    return {name: value for name, value in conversion.read(panel).given.items() if name != "target"}


def test_choices_have_numbers_of_their_own_that_never_change():
    for setting in SETTINGS.values():
        if setting.kind is Kind.CHOICE:
            numbers = [item[-1] for item in choice_items(setting)]
            assert len(set(numbers)) == len(numbers)
    assert [choice_number(name) for name in ("NONE", "TUMBLE", "STICK")] == [
        388475,
        3458977,
        7333986,
    ]


def test_an_untouched_panel_gives_nothing(panel):
    assert given(panel) == {}


def test_open_fields_show_the_solved_flight(panel):
    look()
    assert panel.shown_max_height == pytest.approx(1.5)  # 45° over 6 m
    assert panel.shown_speed == pytest.approx((6 * 9.81) ** 0.5)
    assert panel.shown_land_frame == 28


@pytest.mark.parametrize("name", ["max_height", "apex_time", "speed", "angle"])
def test_ticking_a_field_leaves_the_arc_as_it_is(panel, name):
    panel.shown_land_frame = 25
    before = look().result
    panel.use_land_frame = False
    setattr(panel, f"use_{name}", True)
    assert list(given(panel)) == [name]
    assert look().result.velocity == pytest.approx(before.velocity, abs=1e-4)


def test_the_field_touched_last_wins(panel):
    panel.shown_max_height, panel.shown_apex_time = 0.4, 0.3
    assert given(panel) == {"max_height": 0.4, "apex_time": 0.3}
    panel.shown_land_frame = 20
    assert given(panel) == {"max_height": 0.4, "land_frame": 20}
    panel.shown_speed, panel.lob = 9, True
    assert given(panel) == {"speed": 9, "lob": True}
    panel.shown_angle = 1
    assert given(panel) == {"angle": 1}


def test_a_curve_shows_its_sidespin_and_the_two_take_turns(panel):
    panel.shown_preset = "FOOTBALL"
    look()
    assert (panel.shown_curve, panel.shown_sidespin, panel.shown_topspin) == (0, 0, 0)
    panel.shown_curve = 0.1
    look()
    assert "sidespin" in [s.name for s in fields.showing(panel, *fields.PAGE_SECTIONS["Path"])]
    panel.use_sidespin = True
    assert given(panel).keys() == {"preset", "sidespin"}
    assert look().flight.bow[0] == pytest.approx(0.1, abs=1e-3)
    panel.shown_preset = "FLYING_DISC"
    panel.shown_sidespin, panel.shown_curve = 8, 0.1
    assert given(panel).keys() == {"preset", "sidespin", "curve"}


def test_an_apex_and_a_target_take_turns(panel, hoop):
    panel.apex = building.empty("Top", (3, 0, 4))
    assert look().result.apex == pytest.approx((3, 0, 4))
    panel.target = hoop
    assert panel.apex is None


def test_turns_switch_spin_on_and_no_spin_drops_them(panel):
    panel.shown_turns = 2
    assert given(panel) == {"turns": 2, "spin": "TUMBLE"}
    panel.spin = "NONE"
    assert given(panel) == {}


@pytest.mark.parametrize("preset", SETTINGS["preset"].choices)
def test_a_built_in_preset_is_passed_by_name(panel, hoop, preset):
    panel.shown_preset = "BOTTLE"
    panel.shown_preset = preset
    assert given(panel) == {"preset": preset}
    assert panel.target == hoop


def test_fields_override_a_preset_and_can_switch_its_settings_off(panel):
    panel.shown_preset = "KNIFE"
    assert (panel.use_speed, panel.land_rotation) == (True, "TIP_FIRST")
    panel.shown_max_height = 1
    assert given(panel) == {"preset": "KNIFE", "max_height": 1}
    panel.use_max_height = False
    settings = check_settings(given(panel))
    assert (settings.speed, settings.land_rotation) == (None, "TIP_FIRST")


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "BOTTLE", "max_height": 2.0},
        {"preset": "BOTTLE", "max_height": 2.0, "height_from": "HIGHEST"},
        {"preset": "FRISBEE", "spin": "NONE"},
        {"preset": "KNIFE", "land_rotation": "ANY", "lob": True},
        {"land_rotation": "TARGET", "frame": 3.5, "mass": 0.1},
    ],
    ids=str,
)
def test_a_filled_form_means_the_same_throw(panel, settings):
    conversion.fill(panel, conversion.in_force(ThrowArguments.of(**settings)))
    assert check_settings(given(panel)) == check_settings(settings)


def test_the_button_throws_what_the_panel_shows(panel, ball):
    panel.shown_max_height, panel.shown_turns, panel.shown_frame = 2, 1, 5
    previewed = look().result
    bpy.ops.arc_throw.throw(use_panel=True)
    assert arc_throw.stored(ball)[0].result == previewed
    assert not panel.use_frame


def test_settings_are_saved_with_the_file(panel, tmp_path):
    panel.shown_max_height, panel.land_rotation = 2.5, "TIP_FIRST"
    before = given(panel)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    settings = bpy.context.scene.arc_throw.settings
    assert (given(settings), settings.target.name) == (before, "Hoop")


def test_add_target_puts_an_empty_at_the_cursor(ball):
    bpy.context.scene.cursor.location = 2, 3, 0
    bpy.ops.arc_throw.add_target()
    assert look().result.position(999) == pytest.approx((2, 3, 0))
    assert list(bpy.context.view_layer.objects.selected) == [ball]


def test_the_first_clicks_in_a_new_file_give_a_throw(addon):
    cube = building.box(size=(2, 2, 2))
    select(cube)
    bpy.ops.arc_throw.add_target()
    bpy.ops.arc_throw.throw(use_panel=True)
    assert arc_throw.stored(cube)[0].result.flight_time > 0.5


@pytest.mark.parametrize(("preset", "may_rest"), [("NONE", True), ("KNIFE", False)])
def test_a_dragged_target_may_set_contact_unless_a_tip_leads(panel, preset, may_rest):
    panel.shown_preset = preset
    assert conversion.may_rest(conversion.read(panel)) == may_rest


def test_a_preset_keeps_the_contact_of_a_target_on_the_floor(panel):
    panel.contact, panel.shown_preset = "BOTTOM", "BOOK"
    assert given(panel) == {"preset": "BOOK", "contact": "BOTTOM"}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("preset", ["BOTTLE", "KNIFE"])
@pytest.mark.parametrize("own", [{}, {"friction": 0.9}, {"shape": "BALL"}], ids=str)
def test_a_preset_settles_as_in_python_in_any_order(panel, order, preset, own):
    for name, value in [("shown_preset", preset), *own.items(), ("ending", "SETTLE")][::order]:
        setattr(panel, name, value)
    assert given(panel) == {"preset": preset, "ending": "SETTLE", **own}
    panel.shown_preset = preset
    assert given(panel) == {"preset": preset, "ending": "SETTLE", **own}
    panel.ending = "BOUNCE"
    assert given(panel) == {"preset": preset, "ending": "BOUNCE", **own}


def test_a_field_that_was_set_back_to_its_default_stays_there(panel):
    panel.shown_preset, panel.ending = "BOTTLE", "SETTLE"
    assert (panel.rest_up, panel.bounciness) == ("Z", pytest.approx(0.05))
    panel.bounciness, panel.shape = 0.6, "HULL"
    flip = {"preset": "BOTTLE", "ending": "SETTLE"}
    assert given(panel) == flip | {"shape": "HULL", "bounciness": 0.6}


def test_one_preset_leaves_nothing_to_the_next_and_defaults_reset_all(panel):
    panel.shown_preset, panel.ending = "BOTTLE", "SETTLE"
    panel.shown_preset = "ARROW"
    assert given(panel) == {"preset": "ARROW", "ending": "SETTLE"}
    panel.shown_preset = "NONE"
    assert (panel.ending, panel.rest_up) == ("STOP", "ANY")


def test_a_velocity_sets_aside_what_a_preset_has_for_a_target(panel, hoop):
    panel.shown_preset, panel.use_velocity, panel.velocity = "BOTTLE", True, (1, 0, 2)
    assert given(panel) == {"preset": "BOTTLE", "velocity": (1, 0, 2)}
    panel.target = hoop
    assert given(panel) == {"preset": "BOTTLE"}


@pytest.mark.parametrize("preset", SETTINGS["preset"].choices)
def test_a_preset_keeps_what_it_has_no_say_in(panel, preset):
    panel.bounces, panel.ending, panel.wind, panel.ease = 2, "BOUNCE", (1, 0, 0), 3
    panel.shown_max_height, panel.shown_turns = 1.5, 4
    panel.shown_preset = preset
    settings, own = check_settings(given(panel)), PRESETS[preset]
    assert (settings.bounces, settings.ending, settings.wind) == (2, "BOUNCE", (1, 0, 0))
    assert (settings.ease, settings.terminal_speed) == (3, own.get("terminal_speed", 10))
    assert (settings.max_height == 1.5) == own.keys().isdisjoint({"speed", "max_height"})
    assert (settings.turns == 4) == ("spin" not in own and preset != "FLYING_DISC")


def test_a_typed_value_counts(panel):
    panel.wind, bpy.context.scene.arc_throw.volley.copies = (2, 0, 0), 5
    assert given(panel) == {"wind": (2, 0, 0), "terminal_speed": 10}
    assert bpy.context.scene.arc_throw.volley.use_copies
    panel.velocity = 1, 0, 2
    assert given(panel)["velocity"] == (1, 0, 2)


def test_a_preset_file_gives_just_what_was_saved(panel, tmp_path):
    panel.wind, panel.spin, panel.use_terminal_speed = (2, 0, 0), "TUMBLE", False
    names = property_names(IN_PRESETS)
    values = [v[:] if hasattr(v := getattr(panel, name), "xyz") else v for name in names]
    lines = map("bpy.context.scene.arc_throw.shown.{} = {!r}".format, names, values)
    (tmp_path / "mine.py").write_text("\n".join(["import bpy", *lines]))
    select(building.box(size=(2, 2, 2)))
    panel.target = building.empty(location=(9, 0, 0))
    look()
    menu = "ARC_THROW_MT_presets"
    bpy.ops.script.execute_preset(filepath=str(tmp_path / "mine.py"), menu_idname=menu)
    assert given(panel) == {"spin": "TUMBLE"}


@pytest.mark.parametrize("operator", ["throw", "drop", "volley"])
def test_in_adjust_last_operation_the_value_typed_last_counts(panel, operator):
    form = bpy.context.window_manager.operator_properties_last(f"arc_throw.{operator}")
    form.is_filled = True
    form.max_height, form.turns = 2, 3
    assert given(form) == {"max_height": 2, "turns": 3, "spin": "TUMBLE"}
    form.speed = 9
    assert given(form) == {"speed": 9, "turns": 3, "spin": "TUMBLE"}


def test_only_the_fields_that_apply_are_shown(panel):
    def names(question):
        return [setting.name for setting in fields.showing(panel, *fields.PAGE_SECTIONS[question])]

    assert names("From") == ["frame", "ease"]
    assert names("Ending") == ["ending", "contact", "depth", "quiver", "bounces", "carry_on"]
    assert names("Path") == ["bank", "via", "curve", "sidespin", "topspin"]
    assert names("Style") == ["hang", "delay", "squash", "slow_motion"]
    assert "turns" not in names("Flight")
    panel.spin, panel.ending, panel.target = "TUMBLE", "SETTLE", None
    assert {"turns", "apex"} < set(names("Flight"))
    assert {"rest_up", "depth", "bounces"} & set(names("Ending")) == {"rest_up"}
    assert "velocity" in names("From")
