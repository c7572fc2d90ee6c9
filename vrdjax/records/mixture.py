"""Several folders of records, read as one."""

import hashlib
from collections.abc import Sequence

from vrdjax.io.files import PathLike, as_path
from vrdjax.records.examples import Example
from vrdjax.records.folder import Address, Records
from vrdjax.records.splits import find_split


class Mixture(Records):
    """A split is that split of each part that has it. The rest is as the first part has it."""

    def __init__(self, paths: Sequence[PathLike]) -> None:
        super().__init__(paths[0])
        self.parts = [Records(path) for path in paths]
        self.splits = {name: shards for part in self.parts for name, shards in part.splits.items()}
        for part in self.parts:
            part.require_task(self.task)

    def addresses(self, split: str) -> Sequence[Address]:
        return [
            address._replace(part=self.parts.index(part))
            for part in self._having(split)
            for address in part.addresses(split)
        ]

    def read(self, address: Address) -> Example:
        return self.parts[address.part].read(address)

    def fingerprint(self, split: str) -> str:
        joined = "".join(part.fingerprint(split) for part in self._having(split))
        return hashlib.sha256(joined.encode()).hexdigest()[:16]

    def size(self, split: str) -> int:
        return sum(part.size(split) for part in self._having(split))

    def _having(self, split: str) -> Sequence[Records]:
        return [part for part in self.parts if find_split(split, part.splits)] or self.parts


def open_records(paths: str) -> Records:
    """One folder, or several with commas between."""
    return (
        Mixture(paths.split(","))
        if "," in paths and not as_path(paths).exists()
        else Records(paths)
    )
