"""What the scene code says when it refuses a throw, by the kind of refusal."""

from ...core.errors import ThrowError
from ...core.notes import Note, Suggestion

_TEMPLATES = {
    # The arguments
    "apex_and_target": "Apex and a target clash: give one of them.",
    "no_target": "There is no target; give an object, a bone or a point, or an Apex. "
    "To just let it go, use drop() or give a Velocity.",
    "no_target_to_face": "Land Rotation TARGET needs a target, and Apex has none; drop one.",
    "no_target_to_follow": "The ending {ending} needs an object or a bone as the target to follow.",
    "own_target": '"{name}" cannot be its own {role}; pick another object or point.',
    "target_is_child": 'The {role} "{target}" is parented to "{name}" and would fly with it; '
    "clear its parent or pick another {role}.",
    "apex_sets_height": "This arc is set by its Apex; raise that to clear the obstacles.",
    "via_sets_height": "This arc is set by its Via; raise that to clear the obstacles.",
    "velocity_sets_height": "This arc has no target; change its Velocity to clear the obstacles.",
    "no_launch_to_match": "A throw with no target can be let go on any frame; choose one yourself.",
    "not_moving": '"{name}" is not moving between frames {first} and {last}; '
    "go to a frame within {within} of the swing.",
    # Volleys
    "bone_copies": '"{name}" is a bone, which cannot be copied; give an object.',
    "nothing_to_spread_around": "Spread needs a target to land around; give one, or leave it out.",
    "scatter_and_spread": "Scatter and Spread clash: give one of them.",
    "nothing_to_scatter_on": "Scatter needs one target with faces to land on; "
    "give a mesh, or a Spread.",
    "too_many_keyed": "Keyed Copies must be at most {most:,}; turn on Instances for more.",
    "no_source": "Source must be an object with faces to start from.",
    "source_of_animated": '"{name}" is animated, so its copies cannot start from a Source; '
    "copy an object that stands still.",
    "close_up_at_bone": "Close-Up At must be an object or a point, not a bone.",
    "nothing_to_lay": "On Ground needs a target to land around; give one, or leave it out.",
    "moving_target": '{label} needs a target that stands still, and "{name}" may move; '
    "aim at a point or a still object, or turn {label} off.",
    "not_instanced": "Instances{air} cannot have {labels}: leave that out, or turn Instances off.",
    "instances_need_one_target": "Instances need one target for all of them.",
    "instances_into_mesh": 'For instances to stick in the mesh of "{name}", turn on On Ground or '
    "Scatter.",
    "instances_of_animated": '"{name}" is animated, which its instances would not be; copy an '
    "object that stands still, or turn Instances off.",
    "option_gone": 'The {label} of "{name}" has been deleted; give it another, or throw it again.',
    "unsolved_instance": "Its arc is at the very limit of what reaches the target; give a little "
    "more height, time or speed.",
    "is_instancer": '"{name}" holds a volley of instances, which is only updated or cleared whole.',
    "original_gone": 'What "{name}" is a copy of has been deleted.',
    "not_in_burst": "A burst has no one arrival, so it takes no {label}; leave that out.",
    "bone_hidden": '"{name}" is a bone, which Hide Before cannot hide; leave one of them out.',
    "member_edited": 'The keys of "{name}" were edited by hand; overwrite them to change it.',
    "no_volley": '"{name}" flies in no volley.',
    "listed_twice": '"{name}" is in the volley twice; list each object once.',
    "target_in_volley": 'The target "{name}" would fly in the volley itself; '
    "leave it out of the objects.",
    "parent_in_volley": '"{name}" already flies with its parent; leave it out of the objects.',
    "other_scene": '"{name}" is in another scene; a volley stays within one.',
    "nan_member": "Its transform is not a number; reset it.",
    # Holds
    "own_holder": '"{name}" cannot hold itself; pick another object or bone.',
    "holder_follows": '"{holder}" moves with "{name}", so it cannot also carry it; '
    "remove that parent, constraint or driver, or pick another holder.",
    "holder_gone": '"{holder}", which holds "{name}" from frame {frame}, is gone; '
    "give it another holder on that frame, or delete the hold.",
    "off_holder": 'Blender does not keep "{name}" in "{holder}" on frame {frame}; '
    "mute the constraints, drivers and strips that move it.",
    "no_such_hold": '"{name}" has no hold from frame {frame} (it has: {frames}).',
    "later_hold_edited": 'The later hold of "{name}" from frame {frame} was edited by hand, '
    "and would have to be made again; first delete it, or use forget() on it.",
    "grip_needs_hold": 'The throw of "{name}" on frame {frame} keeps its grip, but nothing would '
    "hold it by then; delete that throw first, set its Grip to FREE, or give it another holder.",
    "thrown_before_grip": 'This throw would leave "{name}" in no hand on frame {frame}, where a '
    "stored throw keeps its grip; to move that throw, change its frame (rethrow), or delete it "
    "first.",
    # Stored throws
    "no_such_throw": '"{name}" has no throw from frame {frame} (it has: {frames}).',
    "action_inactive": 'The keys of the throw from frame {frame} are in the action "{action}"; '
    "make it the active one again, or use forget() on the throw.",
    "later_throw_edited": 'The later throw of "{name}" from frame {frame} has keys edited by '
    "hand, and would have to be solved again; first delete it, or use forget() on it.",
    "target_gone": '"{target}", which "{name}" is thrown at on frame {frame}, is gone; '
    "give that throw a new target or delete it.",
    "waypoint_gone": '"{target}", the {role} of "{name}" on frame {frame}, is gone; '
    "throw it again with another, or without.",
    "newer_format": 'The throws on "{name}" were stored by a newer Arc Throw (format {found}, '
    "where this one reads {known}); upgrade the add-on to change them.",
    "damaged": 'The throws stored on "{name}" are damaged; forget() drops them, and the keys stay.',
    # Objects that cannot be read
    "not_in_a_scene": '"{name}" is not in a scene; link it to a collection first.',
    "nan_transform": '"{name}" has a transform that is not a number; reset it.',
    "nan_vertex": '"{name}" has a vertex whose position is not a number; '
    "delete that vertex, or fix the modifier that makes it.",
    "zero_scale": '"{name}" has a scale of 0 on frame {frame}; '
    "give it, and its parents, some size on every axis.",
    "zero_scale_on_arrival": '"{name}" has a scale of 0 on arrival; give it some size.',
    # Keys that would not play or not be saved
    "linked": '"{name}" is linked from another file, so its keys would not be saved; '
    "make a library override of it first.",
    "system_override": '"{name}" is a library override that is not editable; '
    "use Library Override > Make on it first.",
    "tweak_mode": '"{name}" is in NLA tweak mode; leave it first, with Tab in the NLA editor.',
    "edit_mode": '"{name}" is in Edit Mode; switch to Object or Pose Mode first.',
    "connected_bone": 'The bone "{name}" is connected to its parent and cannot leave it; '
    "turn off Connected in Edit Mode, or throw another bone.",
    "rest_position": '"{name}" is in Rest Position; switch it to Pose Position.',
    "solo_track": 'The NLA track "{track}" of "{name}" is solo, which silences new keys; '
    "turn off its star.",
    "no_extrapolation": 'The action extrapolation of "{name}" is Nothing, so it would not stay '
    "where it lands; set it to Hold or Hold Forward in the NLA editor.",
    "cancelling_blend": 'The action blending of "{name}" would cancel new keys; '
    "in the NLA editor, set it to Replace, Combine or Add, with some influence.",
    "driven": "A driver controls {where} and would beat the keys; delete or mute it.",
    "locked": "The curve of {where} is locked; unlock it in the Graph Editor.",
    "muted": "The curve of {where} is muted; unmute it in the Graph Editor.",
    "sampled": "The curve of {where} is baked to samples; use Samples to Keys on it.",
    "curve_modifier": "The curve of {where} has a {modifier} modifier that would "
    "change the throw's keys; mute it, or bake the channel first.",
    "target_follows": '"{target}" follows "{name}", so they cannot also follow the other way; '
    "remove that constraint or driver, or use the ending STOP.",
    # Playback that leaves the flight
    "target_moves_away": '"{target}" follows "{name}" and moves away as it flies; '
    "remove that constraint or driver, or pick another target.",
    "constraint_pulls": "The constraint {names} pulls {where}; "
    "disable it, or key its influence to 0.",
    "driver_pulls": "The driver of {path} pulls {where}; delete or mute it.",
    "strip_pulls": 'The NLA strip "{strip}" pulls {where}; mute it, or end it earlier.',
    "rotation_mode_keyed": "The keys on its rotation mode take {where}; delete them.",
    "parent_follows": '"{parent}" both carries and follows it, which takes {where}; '
    "remove that constraint or driver.",
    "off_flight": "Blender plays {where}, for no cause that could be found; "
    "throw an unrigged copy.",
    # Easing a hand
    "idle_control": '"{control}" does not move the hand that has "{name}" on frame {frame}; as the '
    "{label}, pick something that takes the hand along when you move it on that frame. An IK "
    "bone does so only if the arm has an IK constraint that is switched on.",
    "offset_muted": 'The constraint "{constraint}" of "{control}" is switched off, so the hand '
    "cannot be eased; switch it on again, or delete it.",
    "control_follows": 'The control "{control}" moves with "{name}"; pick one that moves the hand.',
    "control_in_volley": "A volley cannot ease a hand; leave out the Thrower and Catcher Control.",
    # The rigid-body world
    "not_a_mesh": 'The ending SIMULATE needs a mesh object, which "{name}" is not; '
    "throw its mesh, or use BOUNCE.",
    "override_without_body": '"{name}" is a library override and cannot become a rigid body; '
    "give it one in its own file, or make it local.",
    "passive_body": 'The rigid body of "{name}" would never move by itself; '
    "make it Active and Dynamic.",
    "time_stretching": "The rigid-body world cannot take over under Time Stretching; "
    "set its Old and New alike, or use another ending.",
    "world_off": "The scene's Rigid Body World is off; turn it on, or use another ending.",
    "world_baked": "The rigid-body world is baked and would ignore this throw; delete the bake.",
}
_SUGGESTIONS = {
    "no_target_to_follow": Suggestion("ending", "STOP"),
    "target_follows": Suggestion("ending", "STOP"),
    "too_many_keyed": Suggestion("instances", True),
    "not_instanced": Suggestion("instances", False),
    "instances_into_mesh": Suggestion("on_ground", True),
    "not_a_mesh": Suggestion("ending", "BOUNCE"),
}


def refusal(kind: str, **figures: object) -> ThrowError:
    return ThrowError(Note(kind, _TEMPLATES[kind], _SUGGESTIONS.get(kind), **figures))
