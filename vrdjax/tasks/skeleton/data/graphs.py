"""Which joints a skeleton's bones join."""

import pathlib
import re

import msgspec
import numpy as np
from scipy.sparse import csgraph

from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats, Integers
from vrdjax.io.files import PathLike
from vrdjax.io.text import read_text

Pairs = tuple[tuple[int, int], ...]


class Graph(msgspec.Struct, frozen=True):
    joints: int
    edges: Pairs
    sides: Pairs = ()  # (left, right), if known: the shoulders, the hips, then the rest

    def hops(self) -> Floats:
        """The number of bones between each two joints."""
        adjacency = np.zeros((self.joints, self.joints))
        adjacency[tuple(np.transpose(self.edges))] = 1
        hops: Floats = csgraph.shortest_path(adjacency, directed=False)
        return hops

    def root(self) -> int:
        """The most central joint."""
        return int(self.hops().sum(axis=1).argmin())

    def parents(self) -> Integers:
        """Each joint's neighbour towards the root, which is its own parent."""
        hops = self.hops()
        parents: Integers = np.where(hops <= 1, hops[self.root()], np.inf).argmin(axis=1)
        return parents


def _pairs(text: str) -> Pairs:
    numbers = list(map(float, re.findall(r"(?<![\w.])\d+\.?\d*(?:[eE][-+]?\d+)?", text)))
    if len(numbers) % 2 or not all(map(float.is_integer, numbers)):
        raise InputError("write two whole numbers for each bone")
    return tuple(zip(map(int, numbers[::2]), map(int, numbers[1::2]), strict=True))


_KINECT_BONES = "0-1 2-3 4-5 5-6 6-7 8-9 9-10 10-11 0-12 12-13 13-14 14-15 0-16 16-17 17-18 18-19"
_KINECT_SIDES = "4-8 12-16 5-9 6-10 7-11 13-17 14-18 15-19"
GRAPHS = {
    "coco": Graph(
        17,
        _pairs(
            "0-1 0-2 1-3 2-4 0-5 0-6 5-6 5-7 7-9 6-8 8-10 5-11 6-12 11-12 11-13 13-15 12-14 14-16"
        ),
        _pairs("5-6 11-12 1-2 3-4 7-8 9-10 13-14 15-16"),
    ),
    "kinect": Graph(20, _pairs(f"{_KINECT_BONES} 1-2 2-4 2-8"), _pairs(_KINECT_SIDES)),
    "ntu": Graph(
        25,
        _pairs(f"{_KINECT_BONES} 1-20 2-20 4-20 8-20 21-22 7-22 23-24 11-24"),
        _pairs(f"{_KINECT_SIDES} 21-23 22-24"),
    ),
}


def find_graph(joints: int, graph: PathLike | None = None) -> Graph:
    """By name, from a file that lists the edges, or else by the number of joints."""
    if graph is None:
        found = next((each for each in GRAPHS.values() if each.joints == joints), None)
        if found is None:
            raise InputError(f"no known skeleton has {joints} joints; give --graph EDGES.txt")
        return found
    found = GRAPHS.get(str(graph).lower()) or _read_edges(pathlib.Path(graph), joints)
    if found.joints != joints:
        raise InputError(f"the graph {graph} has {found.joints} joints, and the data has {joints}")
    return found


def _read_edges(path: pathlib.Path, joints: int) -> Graph:
    """The joints must all be named, so whether they count from 0 or from 1 is never in doubt."""
    with located(path):
        edges = _pairs(re.sub("#.*", "", read_text(path)))
    named = {joint for edge in edges for joint in edge}
    first = int(0 not in named)
    if named != set(range(first, first + joints)):
        raise InputError(f"{path} must name each of the data's {joints} joints, from 0 or from 1")
    graph = Graph(joints, tuple((one - first, other - first) for one, other in edges))
    if np.isinf(graph.hops()).any():
        raise InputError(f"{path}: the bones do not join all the joints; add one between the parts")
    return graph
