"""Python's many kinds of value, brought to the few that the engine takes."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real

from . import _core
from ._errors import BadInput, MemoryLimit, TimeLimit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Number = int | float | Fraction | Decimal | str
_DEEPEST = 50
# About what the engine takes for one member of a value.
_BYTES_A_MEMBER = 1000
_UNITS = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12}


def number(value: object) -> Fraction:
    """A float is the decimal that it prints as, so 0.1 is a tenth. A string may be "9/10" or "90%"."""
    try:
        if isinstance(value, Rational):
            return Fraction(int(value.numerator), int(value.denominator))
        if isinstance(value, Real | Decimal | str):
            text = str(value).strip()
            return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise BadInput(f"{value!r} is not a number", "write it like 0.9, '9/10' or '90%'") from None
    raise TypeError(f"a number is needed, not {type(value).__name__}")


class Allowance:
    """The time and memory that values may take on their way to the engine."""

    def __init__(self, timeout: float | None = None, max_memory: float | str | None = None) -> None:
        self.timeout, self.start, self.members = timeout, time.monotonic(), 0
        self.max_memory = _core.usual_memory() if max_memory is None else size_in_bytes(max_memory)

    def left(self) -> float | None:
        """In seconds."""
        return None if self.timeout is None else max(0, round(self.start + self.timeout - time.monotonic(), 3))

    def passed(self) -> TimeLimit:
        return TimeLimit(f"the time limit of {self.timeout} s has passed", "raise it with `timeout=`")

    def each(self, members: Iterable[Any]) -> Iterator[Any]:
        """The members, for as long as they fit. They may never end."""
        for member in members:
            self.members += 1
            if self.members * _BYTES_A_MEMBER > self.max_memory:
                raise MemoryLimit(
                    f"a value of more than {self.members - 1} members does not fit in memory",
                    "raise the limit with `max_memory=`, or pass a `range` or a `Counter`",
                )
            if self.members % 1000 == 0 and self.left() == 0:
                raise self.passed()
            yield member


def is_series(value: object) -> bool:
    return hasattr(value, "to_frame") and hasattr(value, "items")


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_csv")


def _check_keyed(series: Any) -> None:
    """A column of data has row numbers for an index, and those are no faces."""
    index, is_counted = series.index, series.name in ("count", "proportion")
    has_numbers = index.dtype.kind in "iu" and index.name is None and not is_counted
    is_default = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    is_sorted = not index.is_monotonic_increasing and set(index) == set(range(len(index)))
    has_chances = series.dtype.kind == "f" and math.isclose(series.sum(), 1)
    if has_numbers and (is_default or is_sorted or series.name is not None) and not has_chances:
        raise BadInput(
            "this Series could be a handful of its values, or a die whose faces are its index",
            "pass `series.tolist()` for the handful, `series.value_counts()` for a die of its values, "
            "or `series.to_dict()` for its index with the values as weights, or as a table",
        )


def _is_weight(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, Real | Decimal) and not isinstance(value, bool)
    try:
        number(value)
    except BadInput:
        return False
    return True


def plain(value: Any, allowance: Allowance, depth: int = 0) -> object:
    """Numbers, strings, tuples and ranges stay; other collections become lists, and mappings dicts."""
    if depth > _DEEPEST:
        raise BadInput(f"a value is nested more than {_DEEPEST} deep")
    if type(value) in (bool, int, str, Fraction) or isinstance(value, str):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return number(value)
    # NumPy's booleans, and its arrays with no axes.
    if getattr(value, "ndim", None) == 0:
        return plain(value.item(), allowance, depth + 1)
    if isinstance(value, range) and value and value.step == 1 and -(2**63) < value.start < value.stop < 2**63:
        return value
    if isinstance(value, tuple):
        return tuple(plain(part, allowance, depth + 1) for part in allowance.each(value))
    if is_frame(value):
        if not (value.index.is_unique and value.columns.is_unique):
            raise BadInput("this DataFrame has two rows or two columns with the same name")
        return plain(value.to_dict("index"), allowance, depth)
    if is_series(value):
        _check_keyed(value)
    elif isinstance(value, Mapping) and (getattr(value, "tail", None) or getattr(value, "lower_tail", None)):
        raise BadInput("a distribution with a tail cannot be a die", "write its dice into the program")
    elif isinstance(value, Mapping) and hasattr(value, "axes"):
        raise BadInput("a sweep holds separate answers, which are no die", "pass one of them, or `dict(sweep)`")
    if is_series(value) or isinstance(value, Mapping):
        pairs = [(plain(key, allowance, depth + 1), part) for key, part in allowance.each(value.items())]
        if not all(_is_weight(part) for _, part in pairs):
            if len(dict(pairs)) < len(pairs):
                raise BadInput("this table has two values for one key")
            return {key: plain(part, allowance, depth + 1) for key, part in pairs}
        weights: dict[object, Fraction] = {}
        for face, weight in pairs:
            weights[face] = weights.get(face, 0) + number(weight)
        return weights
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return [plain(part, allowance, depth + 1) for part in allowance.each(value)]
    raise TypeError(f"a value is a number, a string, a tuple, a list or a dict, not {type(value).__name__}")


def size_in_bytes(size: float | str) -> int:
    """From a number of bytes, or a string such as "500MB"."""
    if isinstance(size, str) and (unit := _UNITS.get(size.strip()[-2:].lower())):
        return size_in_bytes(float(number(size.strip()[:-2]) * unit))
    if number(size) <= 0:
        raise BadInput("max_memory has to be more than 0")
    return min(int(number(size)), 2**63)


def text_of(source: str | os.PathLike[str]) -> str:
    """A path, or a string of one line that names a file, is read. Any other string is the text itself."""
    if isinstance(source, str) and ("\n" in source or (" " in source.strip() and not os.path.isfile(source))):
        return source
    with open(source, "rb") as file:
        return _core.decode(file.read())
