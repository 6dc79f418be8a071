from collections.abc import Sequence
from fractions import Fraction
from typing import Any, final

from typing_extensions import Self

__all__ = [
    "VERSION",
    "Cache",
    "Report",
    "Session",
    "Subject",
    "answer",
    "decode",
    "evens",
    "main",
    "network",
    "office",
    "percolation",
    "program",
    "usual_memory",
    "zombie",
]

VERSION: str

@final
class Subject: ...

@final
class Cache:
    def __new__(cls) -> Self: ...
    def hits(self) -> int: ...

@final
class Session:
    def __new__(cls, dialect: str) -> Self: ...
    def enter(self, text: str, values: dict[str, object], rolls: tuple[int, int] | None) -> tuple[Subject, str]: ...

@final
class Report:
    def questions(self) -> list[tuple[str, list[str], list[tuple[tuple[Any, ...], Any, list[tuple[str, str]]]]]]: ...
    def notes(self) -> list[str]: ...
    def part(self, from_last: int, cell: int | None) -> Report: ...
    def write(self, format: str, exact: bool, every_row: bool) -> str: ...

def program(text: str, dialect: str, values: dict[str, object], rolls: tuple[int, int] | None) -> Subject: ...
def office(
    floor: tuple[int, int] | str,
    independent: bool,
    start: int | str,
    diagonals: bool,
    measuring: tuple[str, list[Fraction]],
) -> Subject: ...
def percolation(
    size: tuple[int, int], lattice: str, bond: bool, wrap: bool, corners: bool, measuring: tuple[str, list[Fraction]]
) -> Subject: ...
def network(
    links: str | tuple[list[str | tuple[str, dict[str, str]]], list[tuple[str, str, object]]],
    between: list[str],
    failing: dict[str, Fraction],
    measuring: tuple[str, list[Fraction]],
    options: dict[str, object] | None = None,
) -> Subject: ...
def zombie(text: str) -> Subject: ...
def evens(sides: list[int] | None) -> Subject: ...
def answer(
    subject: Subject,
    wishes: object,
    timeout: float | None,
    cache: Cache | None,
    entries: tuple[list[tuple[int, list[list[int]]]], tuple[int, int, int] | None] | None,
) -> Report | tuple[int, int] | list[int]: ...
def usual_memory() -> int: ...
def decode(bytes: bytes) -> str: ...
def main(words: Sequence[str]) -> None: ...
