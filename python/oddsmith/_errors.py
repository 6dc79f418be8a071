"""Refusals, by kind."""

from __future__ import annotations

from collections.abc import Sequence


class Error(Exception):
    """Whatever oddsmith refuses.

    `help` is a way out. Where the cause lies in a text, `source[slice(*span)]` is that part of it, and
    `corrections` has the whole text rewritten for each thing that may have been meant.
    """

    corrections: Sequence[str] = ()

    def __init__(
        self, message: str, help: str | None = None, source: str | None = None, span: tuple[int, int] | None = None
    ) -> None:
        super().__init__(message)
        self.message, self.help, self.source, self.span = message, help, source, span

    @property
    def line(self) -> int | None:
        """The line of the cause, from 1."""
        return self.source.count("\n", 0, self.span[0]) + 1 if self.source and self.span else None

    @property
    def column(self) -> int | None:
        """Its column, from 1."""
        return self.span[0] - self.source.rfind("\n", 0, self.span[0]) if self.source and self.span else None

    def __str__(self) -> str:
        lines = [self.message]
        if self.source and self.span and self.line and self.column:
            skipped = max(0, self.column - 60)
            text = self.source.split("\n")[self.line - 1][skipped : skipped + 100]
            before = self.column - 1 - skipped
            carets = "^" * max(1, min(self.span[1] - self.span[0], len(text) - before))
            shown = "".join(character if character.isprintable() else " " for character in text)
            lines += [f"  at line {self.line}, column {self.column}:", f"    {shown}", f"    {' ' * before}{carets}"]
        return "\n".join(lines + ([f"help: {self.help}"] if self.help else []))


class BadInput(Error, ValueError):
    """The program, file or value is malformed."""


class NoAnswer(Error):
    """The question is well formed, but has no answer, or no formula for one."""


class NotExact(Error):
    """There may well be an answer, but none can be given exactly. `simulate` estimates it."""


class NeedsNumber(Error):
    """A symbol stands where only a number will do."""


class Limit(Error):
    """The work would pass a limit."""


class TimeLimit(Limit, TimeoutError):
    """The `timeout` has passed, or the work is forecast to take far longer."""


class MemoryLimit(Limit):
    """The work needs more than `max_memory`."""


class Note(UserWarning):
    """A remark on a question that is easily misread, or on its answer."""
