"""Questions in oddsmith's language."""

from __future__ import annotations

from collections.abc import Mapping

from . import _core
from ._answers import Answers, Sweep
from ._errors import BadInput
from ._job import LIMITS, Job, Wishes
from ._reports import answers
from ._values import Allowance, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from typing_extensions import Unpack

    from ._job import Limits

TRIALS = 100_000
SETTINGS = {"dialect", "approx", "guess", "explain", "digits"}


def _plain_values(values: Mapping[str, object] | None, more: Mapping[str, object], limits: Any) -> dict[str, object]:
    """The time that this takes comes off the `timeout` in `limits`."""
    allowance = Allowance(limits.get("timeout"), limits.get("max_memory"))
    found = {name: plain(value, allowance) for name, value in {**(values or {}), **more}.items()}
    if allowance.members and allowance.timeout is not None:
        limits["timeout"] = allowance.left()
    return found


def _only(found: Answers) -> Any:
    if len(found) != 1:
        raise BadInput(f"the program has {len(found)} queries, and one was expected", "`ask_all` answers any number")
    return found[0]


class Question:
    """A program with its values, which can be pickled and answered later. `ask` says what the arguments mean."""

    def __init__(
        self,
        text: str,
        /,
        *,
        dialect: str = "default",
        approx: bool = False,
        guess: bool = False,
        explain: bool = False,
        digits: int | None = None,
        values: Mapping[str, object] | None = None,
        **more: object,
    ) -> None:
        if misplaced := more.keys() & LIMITS:
            raise TypeError(f"give {min(misplaced)}= when the question is asked")
        self.text, self.dialect, self.values = text, dialect, _plain_values(values, more, {})
        self._wishes = Wishes(approx, guess, explain, digits)

    def __repr__(self) -> str:
        return f"Question({self.text!r}, dialect={self.dialect!r}, values={self.values!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Question) and vars(self) == vars(other)

    def _answers(
        self, limits: Limits, trials: tuple[int, int] | None = None, rolls: tuple[int, int] | None = None
    ) -> Answers:
        job = Job(
            "program",
            (self.text, self.dialect, self.values, rolls),
            self._wishes._replace(trials=trials) if trials else self._wishes,
        )
        return answers(job, job.run(limits))

    def ask(self, **limits: Unpack[Limits]) -> Any:
        """The answer to its one query."""
        return _only(self._answers(limits))

    def ask_all(self, **limits: Unpack[Limits]) -> Answers:
        """The answers to all its queries."""
        return self._answers(limits)

    def simulate(self, trials: int = TRIALS, seed: int = 0, **limits: Unpack[Limits]) -> Any:
        """As `ask`, or for several queries `ask_all`, with `Estimate`s in the place of exact values."""
        found = self._answers(limits, trials=checked_trials(trials, seed))
        return found[0] if len(found) == 1 else found

    def roll(self, times: int | None = None, seed: int | None = None, **limits: Unpack[Limits]) -> Any:
        """The outcome of rolling its one query, or a list of so many. Without a seed, each call differs."""
        if seed is None:
            import secrets

            seed = secrets.randbits(64)
        rolled = _only(self._answers(limits, rolls=checked_trials(1 if times is None else times, seed)))
        rolls = list(rolled.values()) if isinstance(rolled, Sweep) else [rolled]
        rolls = [
            int(roll) if getattr(roll, "denominator", 0) == 1 and not isinstance(roll, bool) else roll for roll in rolls
        ]
        return rolls[0] if times is None and not isinstance(rolled, Sweep) else rolls


def checked_trials(count: int, seed: int) -> tuple[int, int]:
    if not (1 <= count < 2**64 and count == int(count)):
        raise BadInput(f"the number of trials or rolls is a whole number from 1 on, and {count} is not")
    return int(count), seed % 2**64


def _limits(keywords: dict[str, Any]) -> Any:
    """Takes them out of the keyword arguments."""
    return {name: keywords.pop(name) for name in LIMITS if name in keywords}


def _posed(kind: type[Question], text: str, keywords: dict[str, Any], usual: Any = None) -> tuple[Any, Any]:
    """The question and its limits, which hold for the conversion of its values too."""
    limits = {**(usual or {}), **_limits(keywords)}
    question = kind(text, **{name: keywords.pop(name) for name in SETTINGS if name in keywords})
    question.values = _plain_values(keywords.pop("values", None), keywords, limits)
    return question, limits


def ask(text: str, /, **values: Any) -> Any:
    """The exact answer to one query: a `Fraction`, `Distribution`, `Formula`, `Enclosure` or `Sweep`.

    >>> ask("mean(highest(hand, 2) + die)", hand=[1, 4, 5], die={0: 3, 10: 1})
    Fraction(23, 2)

    Each keyword gives a value to a name or a symbol: a number, a string (a label), a tuple, a list (a handful), or a dict,
    Counter or Series of weights (a die, rolled afresh at each mention; or a deck, if it is drawn from). These keywords are kept for other things:

    dialect     "roll20", "foundry", "avrae" or "anydice"
    approx      take proven bounds, where fractions would take long
    digits      the decimal places to which bounds are narrowed
    guess       fit a formula where none can be derived; it is not proved
    explain     give the answer its `steps`, and put them into its `table()`
    timeout     seconds
    max_memory  bytes, or a string such as "500MB"; by default half of the machine's
    executor    runs the pieces of a simulation, a grid or a network; `pieces` is how many
    values      a mapping, for values whose names are among these, or are no identifiers
    """
    question, limits = _posed(Question, text, values)
    return question.ask(**limits)


def ask_all(text: str, /, **values: Any) -> Answers:
    """As `ask`, for any number of queries."""
    question, limits = _posed(Question, text, values)
    found: Answers = question.ask_all(**limits)
    return found


def simulate(text: str, /, trials: int = TRIALS, seed: int = 0, **values: Any) -> Any:
    """As `ask`, with `Estimate`s from random trials. One seed gives the same on any machine."""
    question, limits = _posed(Question, text, values)
    return question.simulate(trials, seed, **limits)


def roll(text: str, /, times: int | None = None, seed: int | None = None, **values: Any) -> Any:
    """The outcome of rolling one query, or a list of so many. Without a seed, each call differs."""
    question, limits = _posed(Question, text, values)
    return question.roll(times, seed, **limits)


class _Line(Question):
    """A question that sees the definitions of a session."""

    session: Session

    def _answers(
        self, limits: Limits, trials: tuple[int, int] | None = None, rolls: tuple[int, int] | None = None
    ) -> Answers:
        values = self.session._values | self.values
        subject, source = self.session._enter(self.text, values, rolls)
        job = Job("program", (source, self.dialect, values, rolls), self._wishes._replace(trials=trials))
        return answers(job, job.run(limits, subject, self.session._cache))


class Session:
    """Keeps definitions, and finished work, from one question to the next.

    >>> session = Session()
    >>> session.define("def attack = d20 + bonus", bonus=5)
    >>> session.ask("attack >= 15")
    Fraction(11, 20)

    A new definition replaces one of the same name. Values that are given here or to `define` stay, and others hold for
    one question. A `timeout` or `max_memory` that is given here holds for every question.
    """

    def __init__(self, dialect: str = "default", **values: Any) -> None:
        self.dialect, self._limits = dialect, _limits(values)
        self._values = _plain_values(values.pop("values", None), values, dict(self._limits))
        self._engine, self._cache = _core.Session(dialect), _core.Cache()
        self._lines: list[tuple[str, dict[str, object]]] = []

    def __getstate__(self) -> tuple[object, ...]:
        limits = {name: limit for name, limit in self._limits.items() if name != "executor"}
        return self.dialect, limits, self._values, self._lines

    def __setstate__(self, state: Any) -> None:
        Session.__init__(self, state[0], **state[1], values=state[2])
        for text, values in state[3]:
            self._enter(text, values, None)

    @property
    def cache_hits(self) -> int:
        """How often finished work has been used again."""
        return self._cache.hits()

    def _enter(self, text: str, values: dict[str, object], rolls: tuple[int, int] | None) -> tuple[_core.Subject, str]:
        entered = self._engine.enter(text, values, rolls)
        if self.dialect.lower() == "anydice" or any(word in text.lower() for word in ("let", "def", "symbol")):
            self._lines.append((text, values))
        return entered

    def _line(self, text: str, keywords: dict[str, Any]) -> tuple[Question, Any]:
        if "dialect" in keywords:
            raise TypeError("a session keeps the dialect that it was made with")
        line, limits = _posed(_Line, text, keywords, self._limits)
        line.session, line.dialect = self, self.dialect
        return line, limits

    def define(self, text: str = "", /, values: Mapping[str, object] | None = None, **more: object) -> None:
        """Keeps these definitions and values."""
        given = self._values | _plain_values(values, more, dict(self._limits))
        self._enter(text, given, None)
        self._values = given

    def ask(self, text: str, /, **values: Any) -> Any:
        """As `oddsmith.ask`."""
        line, limits = self._line(text, values)
        return line.ask(**limits)

    def ask_all(self, text: str, /, **values: Any) -> Answers:
        """As `oddsmith.ask_all`."""
        line, limits = self._line(text, values)
        return line.ask_all(**limits)

    def simulate(self, text: str, /, trials: int = TRIALS, seed: int = 0, **values: Any) -> Any:
        """As `oddsmith.simulate`."""
        line, limits = self._line(text, values)
        return line.simulate(trials, seed, **limits)

    def roll(self, text: str, /, times: int | None = None, seed: int | None = None, **values: Any) -> Any:
        """As `oddsmith.roll`."""
        line, limits = self._line(text, values)
        return line.roll(times, seed, **limits)
