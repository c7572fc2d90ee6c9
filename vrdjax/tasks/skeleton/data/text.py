"""The text form of NTU RGB+D, which UAV-Human uses too."""

from collections.abc import Iterator

import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.text import as_text

MOST_BODIES = 64  # in a frame


def decode_text(data: bytes) -> Floats:
    """[person, frame, joint, 3], with zeros where a person is absent."""
    numbered = enumerate(as_text(data).splitlines(), 1)
    lines = ((number, line) for number, line in numbered if line.strip())
    frames, places, joints = _count(lines, "frames", limits.FRAMES), [], []
    ids: list[str] = []  # of the body that was last in each slot
    for frame in range(frames):
        bodies = []
        for _ in range(_count(lines, "bodies", MOST_BODIES)):
            bodies.append(_next(lines)[1].split()[0])
            joints.append([_next(lines) for _ in range(_count(lines, "joints", limits.JOINTS))])
            if len(joints[-1]) != len(joints[0]):
                raise InputError(
                    f"frame {frame} has {len(joints[-1])} joints, not {len(joints[0])}"
                )
        places += [(slot, frame) for slot in _slots(bodies, ids)]
    if extra := next(lines, None):
        raise InputError(
            f"line {extra[0]} follows the last of the {frames} frames that it declares"
        )
    keypoints = np.zeros((len(ids), frames, len(joints[0]) if joints else 0, 3), np.float32)
    if keypoints.size:
        values = _coordinates([line for body in joints for line in body])
        keypoints[tuple(np.transpose(places))] = values.reshape(len(joints), -1, 3)
    return keypoints


def _slots(bodies: list[str], ids: list[str]) -> list[int]:
    """A body keeps the slot that its id last had. One with a new id takes the first free slot."""
    ids += [""] * (len(bodies) - len(ids))
    free, slots = list(range(len(ids))), {}
    for must_match in (True, False):
        for number, body in enumerate(bodies):
            slot = next((k for k in free if ids[k] == body or not must_match), None)
            if number not in slots and slot is not None:
                free.remove(slot)
                slots[number], ids[slot] = slot, body
    return [slots[number] for number in range(len(bodies))]


def _next(lines: Iterator[tuple[int, str]]) -> tuple[int, str]:
    line = next(lines, None)
    if line is None:
        raise InputError("the file is cut short; copy it again")
    return line


def _count(lines: Iterator[tuple[int, str]], what: str, most: int) -> int:
    number, line = _next(lines)
    if not (line.strip().isdecimal() and len(line) < 100 and int(line) <= most):
        raise InputError(
            f"line {number} is {line[:40]!r}; expected the number of {what}, to {most}"
        )
    return int(line)


def _coordinates(lines: list[tuple[int, str]]) -> Floats:
    try:
        return np.loadtxt([line for _, line in lines], usecols=range(3), comments=None, ndmin=2)
    except ValueError:
        if len(lines) == 1:
            raise InputError(f"line {lines[0][0]} must start with the numbers x, y and z") from None
    middle = len(lines) // 2  # halve, to find the line
    return np.vstack([_coordinates(lines[:middle]), _coordinates(lines[middle:])])
