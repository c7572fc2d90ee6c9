"""The kernels of a program that XLA has compiled for a GPU, read from its text."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

# These launch nothing.
FREE = {"parameter", "constant", "get-tuple-element", "tuple", "bitcast", "copy-done"}


class Instruction(NamedTuple):
    shape: str
    operation: str
    operands: list["Instruction"]
    attributes: str

    @property
    def dimensions(self) -> list[int]:
        """Of its first result."""
        return _numbers(self.shape.partition("[")[2].partition("]")[0])

    @property
    def size(self) -> int:
        """In bytes, without a product's workspace."""
        arrays = re.findall(r"(?:[a-z]+(\d+)|pred)\[([\d,]*)\]", self.shape)
        kept = arrays[:1] if "cublas" in self.attributes else arrays
        return sum(int(bits or 8) // 8 * math.prod(_numbers(sizes)) for bits, sizes in kept)

    def attribute(self, pattern: str) -> str:
        return str(re.findall(pattern, self.attributes)[0])


class Kernel(NamedTuple):
    bytes: float  # each operand read once, and each result written once
    flop: int = 0  # of a matrix product


def kernels(text: str) -> Iterator[Kernel]:
    """One for each launch, so a loop's are repeated."""
    computations = _computations(text)

    def launched(name: str) -> Iterator[Kernel]:
        for each in computations[name]:
            if each.operation == "while":
                body = list(launched(each.attribute(r"body=%([\w.-]+)")))
                yield from body * int(each.attribute(r'known_trip_count":\{"n":"(\d+)'))
            elif each.operation == "fusion":
                fused = computations[each.attribute(r"calls=%([\w.-]+)")]
                products = [_product(part) for part in fused if "cublas" in part.attributes]
                yield from products or [Kernel(_traffic(fused))]
            elif "cublas" in each.attributes:
                yield _product(each)
            elif each.operation not in FREE:
                yield Kernel(each.size + sum(operand.size for operand in each.operands))

    return launched("ENTRY")


def _computations(text: str) -> dict[str, list[Instruction]]:
    computations = {}
    for entry, name, body in re.findall(r"(?ms)^(ENTRY )?%(\S+) [^\n]*\{\n(.*?)^\}", text):
        known: dict[str, Instruction] = {}
        for line in re.findall(
            r"(?m)^ +(?:ROOT )?%(\S+) = (\(.*?\)|\S+) ([\w-]+)\((.*?)\)(.*)", body
        ):
            result, shape, operation, operands, attributes = line
            inputs = [known[each] for each in re.findall(r"%([\w.-]+)", operands)]
            known[result] = Instruction(shape, operation, inputs, attributes)
        computations[entry.strip() or name] = list(known.values())
    return computations


def _product(product: Instruction) -> Kernel:
    axes = _numbers(product.attribute(r'lhs_contracting_dimensions":\[(.*?)\]'))
    depth = math.prod(product.operands[0].dimensions[axis] for axis in axes)
    moved = product.size + sum(each.size for each in product.operands)
    return Kernel(moved, 2 * depth * math.prod(product.dimensions))


def _traffic(fused: list[Instruction]) -> float:
    """A slice reads only its part, and an update in place writes only its part."""

    def read(source: Instruction) -> float:
        total = 0.0
        for user in fused:
            is_first = bool(user.operands) and user.operands[0] is source
            if is_first and user.operation in ("slice", "dynamic-slice", "gather"):
                total += user.size
            elif is_first and user.operation in ("bitcast", "convert") and user is not fused[-1]:
                total += read(user) * source.size / user.size
            elif not (is_first and user.operation == "dynamic-update-slice"):
                total += source.size * any(each is source for each in user.operands)
        return min(total, source.size)

    def written(result: Instruction) -> int:
        if result.operation in ("tuple", "bitcast"):
            return sum(map(written, result.operands))
        return (
            result.operands[1].size if result.operation == "dynamic-update-slice" else result.size
        )

    return sum(read(each) for each in fused if each.operation == "parameter") + written(fused[-1])


def _numbers(text: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", text)]
