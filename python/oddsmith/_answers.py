"""Answers that are more than one fraction."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, islice
from types import MappingProxyType

from ._errors import BadInput, NoAnswer, NotExact
from ._job import Job
from ._shown import Charted, Shown
from ._values import Number, number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from typing_extensions import Self
else:
    # Importing `typing` would add a third to this package's own import.
    Any = object


class _Record:
    """Named numbers that cannot be changed. It is no tuple, or NumPy would average its fields and `* 2` repeat them."""

    __slots__: tuple[str, ...] = ()

    # Pickles pass the fields to this.
    def __new__(cls, *fields: object, **named: object) -> Self:
        record, given = super().__new__(cls), dict(zip(cls.__slots__, fields, strict=False)) | named
        if given.keys() != set(cls.__slots__) or len(fields) + len(named) != len(given):
            raise TypeError(f"{cls.__name__} takes {', '.join(cls.__slots__)}")
        for name, field in given.items():
            object.__setattr__(record, name, field)
        return record

    def _fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__slots__)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._fields()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"an {type(self).__name__} cannot be changed")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())


class Estimate(_Record):
    """An approximate value from random trials, with the ends of its 95% interval."""

    __slots__ = ("value", "low", "high", "trials")  # noqa: RUF023 (the order is that of the arguments)
    value: float
    low: float
    high: float
    trials: int

    def __repr__(self) -> str:
        return f"Estimate(value={self.value!r}, low={self.low!r}, high={self.high!r}, trials={self.trials!r})"

    def __float__(self) -> float:
        return float(self.value)

    def agrees_with(self, exact: Fraction | float) -> bool:
        """Whether the interval holds this. A right answer fails about one time in twenty."""
        return bool(self.low <= exact <= self.high)


class Enclosure(_Record):
    """A number that is proved to lie between two fractions."""

    __slots__ = ("low", "high")  # noqa: RUF023 (the order is that of the arguments)
    low: Fraction
    high: Fraction

    def __float__(self) -> float:
        return float((self.low + self.high) / 2)

    def __contains__(self, value: Any) -> bool:
        return bool(self.low <= value <= self.high)

    def __repr__(self) -> str:
        return f"<Enclosure from about {float(self.low)!r} to {float(self.high)!r}>"


class ExplainedFraction(Fraction, Shown):
    """A `Fraction` that has its `steps` and its `table()`."""


class ExplainedEnclosure(Enclosure, Shown):
    """An `Enclosure` that has its `steps` and its `table()`."""

    def __setattr__(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


def explained(answer: Any) -> Any:
    if isinstance(answer, Enclosure):
        return ExplainedEnclosure(answer.low, answer.high)
    return ExplainedFraction(answer) if isinstance(answer, Fraction) else answer


def _ask(text: str, **values: object) -> Any:
    from ._programs import ask

    return ask(text, **values)


def _rounded(decimal: str) -> Enclosure:
    """The chances that round to this."""
    half = Fraction(1, 2 * 10 ** len(decimal.partition(".")[2]))
    return Enclosure(max(Fraction(decimal) - half, Fraction(0)), min(Fraction(decimal) + half, Fraction(1)))


class Tail(namedtuple("Tail", "start chance")):
    """All the outcomes from `start` on, away from the others, and their chance together."""

    def __repr__(self) -> str:
        return f"Tail(start={_short(self.start)}, chance={_short(self.chance)})"


class Formula(Shown):
    """A chance or a number that depends on symbols.

    It is claimed where all of `holds_for` is true. `caveat` is None, unless it is a guess that is not proved.
    """

    def __init__(
        self, text: str, latex: str, symbols: Sequence[str], holds_for: Sequence[str] = (), caveat: str | None = None
    ) -> None:
        self.text, self.latex, self.caveat = text, latex, caveat
        self.symbols, self.holds_for = tuple(symbols), tuple(holds_for)

    def __call__(self, *in_order: Number, **by_name: Number) -> Any:
        """Its exact value where its symbols have these values. Any that are left out stay letters."""
        if len(in_order) > len(self.symbols) or not by_name.keys() <= set(self.symbols[len(in_order) :]):
            raise TypeError(f"this formula takes a value for each of: {', '.join(self.symbols)}")
        values = {
            name: number(value) for name, value in (dict(zip(self.symbols, in_order, strict=False)) | by_name).items()
        }
        job = self._origin.job if self._origin else None
        if job is None or job.maker != "program" or self._place is None:
            return _ask(f"symbol {', '.join(self.symbols)}; {self.text}", values=values)
        # The question itself knows where the formula holds.
        from ._reports import answers

        arguments: Any = job.arguments
        text, dialect, given, rolls = arguments
        job = Job("program", (text, dialect, given | values, rolls), job.wishes)
        from_last, cell = self._place
        found = answers(job, job.run({}))[-1 - from_last]
        return found if cell is None else list(found.values())[cell]

    def to_sympy(self) -> Any:
        """As a SymPy expression in plain `Symbol`s."""
        import sympy

        if " where " in self.text:
            raise NoAnswer("this guess is a recurrence, which is no SymPy expression")
        # SymPy and Python have taken names such as `N`, `S` and `lambda`.
        safe = {name: f"symbol_{index}" for index, name in enumerate(self.symbols)}
        text = re.sub(r"\w+\b(?!\()", lambda word: safe.get(word[0], word[0]), self.text)
        return sympy.sympify(text, locals={alias: sympy.Symbol(name) for name, alias in safe.items()})

    _sympy_ = to_sympy

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.text}{', not proved' if self.caveat else ''}>"

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.latex}$" + (" (a guess, not proved)" if self.caveat else "")


class Polynomial(Formula):
    """A formula with `coefficients` by their powers. Call it for its exact value."""

    def __init__(self, text: str, latex: str, letter: str, terms: list[tuple[int, Fraction]]) -> None:
        super().__init__(text, latex, [letter])
        self.coefficients = dict(terms)

    def __call__(self, *in_order: Number, **by_name: Number) -> Fraction:
        values = [*in_order, *by_name.values()]
        if len(values) != 1 or not by_name.keys() <= {"value", *self.symbols}:
            raise TypeError(f"this polynomial takes a value for {self.symbols[0]}")
        (value,) = values
        return sum((times * number(value) ** power for power, times in self.coefficients.items()), Fraction(0))

    def to_sympy(self) -> Any:
        """As a SymPy expression."""
        import sympy

        letter = sympy.Symbol(self.symbols[0])
        return sympy.Add(*(sympy.Rational(times) * letter**power for power, times in self.coefficients.items()))


def _as_float(value: Any) -> float:
    return float(value) if hasattr(value, "__float__") else float("nan")


def _records(answer: object, keys: dict[str, object]) -> list[dict[str, object]]:
    if isinstance(answer, Charted):
        return [keys | record for record in answer._records()]
    return [keys | {"value": _as_float(answer), "exact": answer}]


def _short(value: object, write: Callable[[object], str] = repr) -> str:
    """Python refuses to write a whole number of over 4,300 digits, and nobody would read it."""
    if isinstance(value, int | Fraction) and value.numerator.bit_length() + value.denominator.bit_length() > 1000:
        return f"about {Decimal(value.numerator) / value.denominator:.6g}"
    return repr(value) if isinstance(value, Charted) else write(value)


def _brief(name: str, items: Mapping[Any, Any], more: str = "") -> str:
    shown = [f"{_short(key)}: {_short(value, str)}" for key, value in islice(items.items(), 12)]
    return f"<{name} {{{', '.join(shown + ['...'] * (len(items) > 12))}}}{more}>"


class Distribution(Charted, Mapping[Any, Any]):
    """A read-only mapping from outcomes to their chances.

    Where outcomes have no bound, the rest of them are in `tail`, or `lower_tail`. `mean` and `variance` count those too,
    and are None where there is none. The chances are `Fraction`s, unless they are formulas, enclosures or estimates.
    """

    def __init__(
        self,
        outcomes: list[Any],
        chances: list[Any],
        running: tuple[list[Any], list[Any]] | None,
        moments: tuple[Any, Any],
        tails: tuple[bool, bool],
    ) -> None:
        self._outcomes, self._chances, self._given_running = outcomes, chances, running
        self.mean, self.variance = moments
        self.lower_tail = Tail(outcomes[0], chances[0]) if tails[0] else None
        self.tail = Tail(outcomes[-1], chances[-1]) if tails[1] else None
        listed = slice(tails[0], len(outcomes) - tails[1])
        self._listed = dict(zip(outcomes[listed], chances[listed], strict=True))

    def __getitem__(self, outcome: Any) -> Any:
        return self._listed[outcome]

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """Hands over our spelling of SciPy's names."""
            ours = {
                "cdf": "at_most(x)",
                "sf": "at_most(x), and take it from 1",
                "ppf": "quantile(q)",
                "pmf": "get(x, 0)",
                "var": "variance",
            }
            advice = f"; see .{ours[name]}" if name in ours else ""
            raise AttributeError(f"a Distribution has no attribute {name!r}{advice}", name=name, obj=self)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)

    def __repr__(self) -> str:
        tails = [f", {tail.start} or {side}" for tail, side in [(self.lower_tail, "less"), (self.tail, "more")] if tail]
        return _brief("Distribution", self, "".join(tails))

    def __add__(self, other: Distribution | Number) -> Any:
        """Each side is a separate roll, even of the same distribution. So it is for `-` and `*`."""
        return _ask("a + b", a=self, b=other)

    def __sub__(self, other: Distribution | Number) -> Any:
        return _ask("a - b", a=self, b=other)

    def __rsub__(self, other: Number) -> Any:
        return _ask("b - a", a=self, b=other)

    def __mul__(self, other: Distribution | Number) -> Any:
        return _ask("a * b", a=self, b=other)

    def __neg__(self) -> Any:
        return _ask("0 - a", a=self)

    __radd__, __rmul__ = __add__, __mul__

    def map(self, change: Callable[[Any], Any]) -> Any:
        """The distribution of what `change` makes of each outcome; or the chance of yes, if that is a bool."""
        if self.tail or self.lower_tail:
            raise BadInput("a distribution with a tail cannot be mapped", "write its dice into the program")
        weights: dict[object, Fraction] = {}
        for outcome, chance in self.items():
            made = change(outcome)
            weights[made] = weights.get(made, 0) + chance
        return _ask("a", a=weights)

    def to_pandas(self) -> Any:
        """A frame with a row for each outcome. Where those are tuples, its index has a level for each part."""
        import pandas

        frame = super().to_pandas()
        if len({len(outcome) if isinstance(outcome, tuple) else None for outcome in self}) == 1 and isinstance(
            self._outcomes[0], tuple
        ):
            frame.index = pandas.MultiIndex.from_tuples(self._outcomes)
        return frame

    def _draw(self, ax: Any) -> None:
        places = [float(outcome) if isinstance(outcome, int | Fraction) else str(outcome) for outcome in self._outcomes]
        ax.bar(
            places if len(set(map(type, places))) == 1 else list(map(str, self._outcomes)),
            list(map(_as_float, self._chances)),
        )
        ax.set(xlabel="outcome", ylabel="chance")

    @cached_property
    def _running(self) -> tuple[list[Any], list[Any]]:
        """For each row, the chance of at least it and of at most it."""
        if not all(isinstance(outcome, int | Fraction) for outcome in self._outcomes):
            raise BadInput("these outcomes are not numbers, so they have no order")
        return self._given_running or (list(accumulate(reversed(self._chances)))[::-1], list(accumulate(self._chances)))

    def _check_listed(self, below: bool, above: bool) -> None:
        if below or above:
            raise NotExact(
                "that lies inside the tail, which is not listed", "ask for it in the program, as in `d6! >= 100`"
            )

    def at_least(self, outcome: Number) -> Any:
        """The chance of this outcome or a higher one."""
        least, chances = number(outcome), self._running[0]
        self._check_listed(
            bool(self.lower_tail and least <= self.lower_tail.start), bool(self.tail and least > self.tail.start)
        )
        row = bisect_left(self._outcomes, least)
        return chances[row] if row < len(chances) else Fraction(0)

    def at_most(self, outcome: Number) -> Any:
        """The chance of this outcome or a lower one."""
        most, chances = number(outcome), self._running[1]
        self._check_listed(
            bool(self.lower_tail and most < self.lower_tail.start), bool(self.tail and most >= self.tail.start)
        )
        rows = bisect_right(self._outcomes, most)
        return chances[rows - 1] if rows else Fraction(0)

    def quantile(self, level: Number) -> Any:
        """The least outcome that has at least this share of the chance at or below it."""
        share, chances = number(level), self._running[1]
        if not 0 <= share <= 1:
            raise BadInput(f"a quantile lies between 0 and 1, and {level} does not")
        if self._given_running:
            raise NotExact("these chances are no fractions", "ask for `quantile(...)` in the program")
        row = bisect_left(chances, share)
        if row == len(chances):
            raise NoAnswer("these chances do not add up to that much")
        self._check_listed(bool(self.lower_tail) and row == 0, bool(self.tail) and row == len(chances) - 1)
        return self._outcomes[row]

    @property
    def median(self) -> Any:
        """The quantile at a half."""
        return self.quantile(Fraction(1, 2))

    def _records(self) -> list[dict[str, object]]:
        rows = [(f"<={self.lower_tail.start}", self.lower_tail.chance)] if self.lower_tail else []
        rows += [*self.items(), *([(f">={self.tail.start}", self.tail.chance)] if self.tail else [])]
        return [{"outcome": outcome, "chance": _as_float(chance), "exact": chance} for outcome, chance in rows]


class Sweep(Charted, Mapping[Any, Any]):
    """A read-only mapping to answers, from the values that `axes` names. With several axes, the keys are tuples."""

    def __init__(self, axes: Sequence[str], answers: dict[Any, Any], details: dict[Any, dict[str, str]]) -> None:
        self.axes, self._answers, self._details = tuple(axes), answers, details

    @property
    def details(self) -> Mapping[Any, dict[str, str]]:
        """For each key, what its table says beside the answer, such as the best spell."""
        return MappingProxyType(self._details)

    def __getitem__(self, key: Any) -> Any:
        def exact(part: object) -> object:
            return number(part) if isinstance(part, float) else part

        return self._answers[tuple(map(exact, key)) if isinstance(key, tuple) else exact(key)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    def __repr__(self) -> str:
        return _brief(f"Sweep over {', '.join(self.axes)}", self)

    def _draw(self, ax: Any) -> None:
        """A line along the last axis, for each value of the others."""
        if not all(hasattr(answer, "__float__") for answer in self.values()):
            super()._draw(ax)
        lines: dict[str, list[tuple[Any, float]]] = {}
        for key, answer in self.items():
            *others, last = key if len(self.axes) > 1 else [key]
            name = ", ".join(f"{axis} = {value}" for axis, value in zip(self.axes, others, strict=False))
            lines.setdefault(name, []).append((float(last) if isinstance(last, Fraction) else last, float(answer)))
        for name, points in lines.items():
            ax.plot(*zip(*points, strict=True), marker=".", label=name or None)
        ax.set(xlabel=self.axes[-1])
        if len(lines) > 1:
            ax.legend()

    def _records(self) -> list[dict[str, object]]:
        rows = []
        for key, answer in self.items():
            keys = dict(zip(self.axes, key if len(self.axes) > 1 else [key], strict=True))
            rows += _records(answer, keys | self._details[key])
        return rows


class Answers(Charted, Sequence[Any]):
    """The answers to a program's queries, by their place or by their `names`: a label, or else the query's text."""

    def __init__(self, names: Sequence[str], answers: Sequence[Any]) -> None:
        self.names, self._answers = tuple(names), tuple(answers)

    def __getitem__(self, which: int | slice | str) -> Any:
        if not isinstance(which, str):
            return self._answers[which]
        if which not in self.names:
            raise KeyError(which)
        return self._answers[self.names.index(which)]

    def __len__(self) -> int:
        return len(self._answers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Answers [{', '.join(map(_short, self._answers))}]>"

    def _records(self) -> list[dict[str, object]]:
        return [row for name, answer in zip(self.names, self, strict=True) for row in _records(answer, {"query": name})]
