"""What happens in the instant when a ball meets several surfaces."""

from ...maths.float_vectors import length, minus, scaled
from ...maths.vectors import Triple
from ...motion.segments import MotionState
from ..triangles import TOUCH
from .dynamics import Ball
from .supports import deflected, support_under


def after_impacts(
    ball: Ball, state: MotionState, normals: list[Triple]
) -> tuple[MotionState, bool]:
    """Resolve impacts until none is left. Also tell whether any counts as a bounce."""
    is_bounce = False
    for _ in range(8):
        # Surfaces that it meets together act as one, so that a groove favours neither side.
        push = minus(deflected(state.velocity, normals), state.velocity)
        if (speed := length(push)) <= 1e-9:
            return state, is_bounce
        state = ball.impact(state, scaled(push, 1 / speed))
        is_bounce |= ball.rebounds(speed) or speed > 0.1
    # Wedged between surfaces, it keeps only the speed that none of them is in the way of.
    return state._replace(velocity=deflected(state.velocity, normals)), is_bounce


def settled(ball: Ball, state: MotionState, normals: list[Triple]) -> MotionState:
    """Drop a wobble that is too slow to end a touch; a groove would pass it to and fro for ever."""
    if len(normals) < 2:
        return state
    support = support_under(ball.weight, normals)
    velocity = deflected(support.allowed(state.velocity), support.walls(normals))
    is_wobble = length(minus(velocity, state.velocity)) ** 2 < 2 * ball.force.gravity * TOUCH
    return state._replace(velocity=velocity) if is_wobble else state
