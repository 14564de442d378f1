"""Keys for a quiver whose catch also moves the object, because its channels step on arrival."""

from dataclasses import replace

from ..maths import rotation_modes
from ..maths.vectors import Array
from ..motion.flight import Flight
from ..motion.spins.spin import NoSpin
from ..motion.time_warp import NO_WARP
from .flight_keys import flight_keys
from .flight_samples import EachFlight
from .keys import MERGE_GAP, Key
from .spaces import Orientation, Space
from .splice import stepping_to


def stepping_to_quiver(
    flight: Flight, new: list[list[Key]], rest: Array, mode: str, space: Space, shift: Array
) -> list[list[Key]]:
    """Step each channel on arrival, to quiver about its `rest` value in place of where it landed.

    The channels are the location and then the rotation. `shift` is what the catch adds.
    """
    land = flight.land_frame
    quiver = replace(
        flight,
        segments=flight.segments[flight.arrival :],
        clock=flight.clock.starting(land),
        release=replace(flight.release, frame=land, matrix=flight.matrices(land)),
        spin=NoSpin(),
        blends=(),
        swings=(),
        warp=NO_WARP,
        arrival=1,
        pivot=flight.turn_matrices(land) @ flight.pivot,
    )
    shifted = Space(shift @ space.placement, shift[:3, :3] @ space.axes)
    orientation = Orientation(mode, rest[3:], rotation_modes.to_quaternions(mode, rest[3:]))
    keys = flight_keys(EachFlight([quiver]), shifted, orientation)
    arrival = land * flight.clock.key_scale + MERGE_GAP
    flown = stepping_to(rest.tolist(), [[k for k in own if k.frame < arrival] for own in new])
    joined = []
    for (*before, step), table in zip(flown, (*keys.location, *keys.rotation), strict=True):
        first, *after = table.bezier_keys()
        # The step takes the place of the quiver's first key, a moment late.
        after = [key for key in after if key.frame > step.frame + MERGE_GAP]
        start = step._replace(right=(max(first.right[0], step.frame), first.right[1]))
        joined.append([*before, start, *after])
    return joined
