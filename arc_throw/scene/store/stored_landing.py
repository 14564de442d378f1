"""A hull's chosen take, to and from the text that both stored forms hold."""

import base64
import json

import numpy as np

from ...core.maths.vectors import lengths
from ...core.motion.takes import Landing, Take
from ...core.notes import Note
from .format import POSE_TYPE, POSE_WIDTH


def encode_landing(landing: Landing | None) -> str:
    if landing is None:
        return ""
    take = landing.take
    poses = np.hstack([take.positions - take.positions[0], take.rotations]).astype(POSE_TYPE)
    fields = {
        "inputs": landing.inputs.tolist(),
        "step": take.step,
        "outcome": take.outcome,
        "start": take.positions[0].tolist(),
        "notes": [[note.kind, str(note)] for note in landing.notes],
        "poses": base64.b64encode(poses.tobytes()).decode(),
    }
    return json.dumps(fields, separators=(",", ":"))


def decode_landing(text: str) -> Landing | None:
    """Return the landing, if there is one. A damaged one raises one of `parsing.DAMAGE`."""
    if not text:
        return None
    fields = json.loads(text)
    poses = np.frombuffer(base64.b64decode(fields["poses"]), POSE_TYPE).reshape(-1, POSE_WIDTH)
    positions = np.array(fields["start"], dtype=float).reshape(3) + poses[:, :3]
    take = Take(
        float(fields["step"]), positions, poses[:, 3:].astype(float), str(fields["outcome"])
    )
    is_sound = np.abs(positions).max() < 1e30 and np.allclose(lengths(take.rotations), 1, atol=1e-3)
    if not (is_sound and len(poses) > 1 and 0 < take.step < 1):
        raise ValueError("a stored landing is damaged")
    notes = tuple(Note(str(kind), "{text}", text=str(said)) for kind, said in fields["notes"])
    return Landing(take, np.array(fields["inputs"], dtype=float).ravel(), notes)
