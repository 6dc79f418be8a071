"""Grids, networks, the contest and the evens."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from fractions import Fraction
from types import MappingProxyType

from . import _links
from ._answers import Enclosure, Polynomial, Sweep
from ._errors import BadInput
from ._job import Job, Wishes
from ._programs import TRIALS, checked_trials
from ._reports import answers
from ._values import Number, number, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from typing_extensions import Unpack

    from ._job import Limits

Chances = Number | Iterable[Number] | None
_TENTHS = [Fraction(tenth, 10) for tenth in range(11)]


def _answer(job: Job, limits: Limits, lone: tuple[str, ...] = ()) -> Any:
    return answers(job, job.run(limits), lone)[0]


class _Reliability:
    """The chance that a path is open, as a function of p."""

    _maker: str
    _arguments: tuple[object, ...]

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: ask it for .chance(), or for .chance(p)>"

    def _reading(self, has_p: bool) -> tuple[object, ...]:
        """The maker's further arguments."""
        return ()

    def _measure(self, name: str, p: Chances, limits: Limits, wishes: Wishes | None = None) -> Any:
        if isinstance(p, Mapping):
            raise TypeError("p is one chance or a list of them; a network's links take their own chances as `links`")
        is_many = isinstance(p, Iterable) and not isinstance(p, str)
        ps = [number(each) for each in p] if isinstance(p, Iterable) and is_many else [] if p is None else [number(p)]
        has_p = p is not _TENTHS and (p is not None or name != "importance")
        job = Job(self._maker, (*self._arguments, (name, ps), *self._reading(has_p)), wishes or Wishes())
        return _answer(job, limits, () if is_many else ("p",))

    def chance(self, p: Chances = None, *, approx: bool = False, **limits: Unpack[Limits]) -> Any:
        """The exact chance at one p, or a `Sweep` over several; by default over the tenths.

        With `approx` it is an `Enclosure`, from floating point. The limits are those of `oddsmith.ask`.
        """
        return self._measure("chance", _TENTHS if p is None else p, limits, Wishes(approx=approx))

    def simulate(self, p: Chances = None, trials: int = TRIALS, seed: int = 0, **limits: Unpack[Limits]) -> Any:
        """As `chance`, with an `Estimate` from random trials."""
        return self._measure("chance", _TENTHS if p is None else p, limits, Wishes(trials=checked_trials(trials, seed)))

    def polynomial(self, **limits: Unpack[Limits]) -> Polynomial:
        """The chance as a polynomial in p."""
        polynomial: Polynomial = self._measure("polynomial", None, limits)
        return polynomial

    def _counts(self, limits: Limits) -> list[int]:
        return [int(ways) for ways in self._measure("counts", None, limits).values()]


def _size(rows: int, columns: int | None) -> tuple[int, int]:
    size = rows, rows if columns is None else columns
    if not all(0 <= side < 2**32 for side in size):
        raise BadInput(f"a grid cannot be {size[0]}x{size[1]}")
    return size


class Office(_Reliability):
    """The chance of escaping an office in which a share p of the desks is occupied.

    Give its size, or a `plan` as text or as a path. With `independent`, each desk is occupied with chance p. `start` is
    "random", "any", or a start's number from 1. `diagonals` allows eight moves.
    """

    def __init__(
        self,
        rows: int = 10,
        columns: int | None = None,
        *,
        plan: str | os.PathLike[str] | None = None,
        independent: bool = False,
        start: str | int = "random",
        diagonals: bool = False,
    ) -> None:
        floor = _size(rows, columns) if plan is None else text_of(plan)
        self._maker, self._arguments = "office", (floor, independent, start, diagonals)

    def importance(self, p: Number = 0.5, **limits: Unpack[Limits]) -> Sweep:
        """By row and column from 1: the chance with a desk free less that with it occupied, the others being independent."""
        importance: Sweep = self._measure("importance", p, limits)
        return importance


class Percolation(_Reliability):
    """The chance that sites, each open with chance p, join the top of a grid to its bottom.

    `lattice` is "square", "triangular", "honeycomb" or "king". With `bond` the edges are left to chance instead, `wrap`
    makes a cylinder, and `corners` goes from one corner to the opposite one.
    """

    def __init__(
        self,
        rows: int,
        columns: int | None = None,
        *,
        lattice: str = "square",
        bond: bool = False,
        wrap: bool = False,
        corners: bool = False,
    ) -> None:
        self._maker, self._arguments = "percolation", (_size(rows, columns), lattice, bond, wrap, corners)

    def counts(self, **limits: Unpack[Limits]) -> list[int]:
        """For each number of open sites or edges, the ways that leave a path."""
        return self._counts(limits)

    def threshold(self, digits: int = 10, **limits: Unpack[Limits]) -> Enclosure:
        """The p at which the chance is 1/2, to so many decimal places."""
        threshold: Enclosure = self._measure("threshold", None, limits, Wishes(digits=digits))
        return threshold


class Network(_Reliability):
    """The chance that the nodes `between` stay joined, or else all nodes, where links fail independently.

    `links` is a NetworkX graph or its edges, a DataFrame, a file's path or text, a dict from pairs of nodes to their
    chances of working, or a list of pairs, each perhaps with its chance. Links without one work with chance p. `nodes`
    gives the chance of each node that may fail, or one chance for all of them.

    With one-way links, as in a `DiGraph`, it is the chance that the first of `between` reaches the others. `directed=True`
    makes every link one-way, and `directed=False` none.

    A column or attribute is taken only if its name says what it is, as "reliability" does. These name others:

    ends        the two columns with a link's ends
    works       the chance that a link works, or "none" to take no chances
    fails       the chance that it fails
    node_works  the chance that a node works, or "none"
    key         one attribute for both `works` and `node_works`
    repeats     "merge" or "keep" a name in two spellings, and links that are listed in both directions

    >>> Network([("s", "a", 0.9), ("a", "t", 0.9), ("s", "t", 0.5)], between=["s", "t"]).chance()
    Fraction(181, 200)
    """

    # Pickles from before there were options have none.
    _options: Mapping[str, object] = MappingProxyType({})

    def __init__(
        self,
        links: Any,
        between: Iterable[object] = (),
        *,
        nodes: Mapping[Any, Number] | Number | None = None,
        directed: bool | None = None,
        key: str | None = None,
        ends: tuple[str, str] | None = None,
        works: str | None = None,
        fails: str | None = None,
        node_works: str | None = None,
        repeats: str | None = None,
    ) -> None:
        if isinstance(between, str) or isinstance(ends, str):
            raise TypeError("between is a list of nodes, and ends a pair of columns")
        listed = _links.read(links)
        if (name := _links.third_name(links)) and not isinstance(listed, str):
            listed = _links.under(name, listed)
            if works is None and fails is None and key is None and _has(name, listed):
                works = name
        if key is not None:
            if works is not None or node_works is not None:
                raise TypeError("key stands for works and node_works, so give it or those")
            works, node_works = _owners(key, listed)
        own: Any = nodes if hasattr(nodes, "items") else {}
        chances = {str(node): number(chance) for node, chance in own.items()}
        self._maker, self._arguments = "network", (listed, [str(node) for node in between], chances)
        pair = None if ends is None else [str(end) for end in ends]
        self._options = {"ends": pair, "works": works, "fails": fails, "node_works": node_works, "repeats": repeats}
        if directed is not None or _links.is_directed(links):
            self._options = {**self._options, "directed": directed is not False}
        if nodes is not None and own is not nodes:
            self._options = {**self._options, "nodes": number(nodes)}

    def _reading(self, has_p: bool) -> tuple[object, ...]:
        return ({**self._options, "has_p": has_p},)

    def counts(self, **limits: Unpack[Limits]) -> list[int]:
        """For each number of working links, the sets of them that join the nodes. Chances play no part."""
        return self._counts(limits)

    def importance(self, p: Number | None = None, **limits: Unpack[Limits]) -> Sweep:
        """For each link and failing node, the chance with it working less that with it failed; the greatest first."""
        importance: Sweep = self._measure("importance", p, limits)
        return importance

    def cuts(self, p: Number | None = None, *, most: int = 20, **limits: Unpack[Limits]) -> Sweep:
        """The likeliest minimal sets of links and nodes whose failure parts it, each with the chance that all of it fails."""
        if most < 1:
            raise BadInput(f"at least one cut is asked for, and not {most}")
        options = {**self._options, "has_p": p is not None, "cuts": most}
        job = Job(self._maker, (*self._arguments, ("cuts", [] if p is None else [number(p)]), options), Wishes())
        cuts: Sweep = _answer(job, limits, ("p",))
        return cuts


def _has(key: str, listed: _links.Listed) -> bool:
    return any(isinstance(own, dict) and key in own for _, _, own in listed[1])


def _owners(key: str, listed: str | _links.Listed) -> tuple[str, str | None]:
    """`key` for the links and for the nodes. One of the two may lack it, and the engine refuses it if both do."""
    if isinstance(listed, str):
        return key, None
    nodes_have = any(key in own for _, own in listed[0])
    return key if _has(key, listed) or not nodes_have else "none", key if nodes_have else "none"


def zombie(contest: str | os.PathLike[str], **limits: Unpack[Limits]) -> Sweep:
    """For each case of a "Fighting the Zombie" file or text, from 1: the chance that the best spell kills."""
    chances: Sweep = _answer(Job("zombie", (text_of(contest),), Wishes()), limits)
    return chances


def evens(sides: int | Iterable[int] | None = None, **limits: Unpack[Limits]) -> Any:
    """The chance that every even face of a die comes before any odd one. Without `sides`, its formula for 2m of them."""
    dice = None if sides is None else list(sides) if isinstance(sides, Iterable) else [sides]
    if any(not 0 <= die < 2**64 for die in dice or []):
        raise BadInput(f"a die cannot have {sides} sides")
    job = Job("evens", (dice,), Wishes(explain=sides is None))
    return _answer(job, limits, () if isinstance(sides, Iterable) else ("sides",))
