"""A report's questions as answers."""

from __future__ import annotations

import warnings
from collections.abc import Container

from . import _core
from ._answers import Answers, Sweep, explained
from ._errors import Note
from ._job import Job
from ._shown import Origin, Shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def answers(job: Job, report: _core.Report, lone: Container[str] = ()) -> Answers:
    """The `lone` axes have just the one value that was asked for, and are left out of the keys."""
    origin, questions = Origin(job, report), report.questions()

    def placed(answer: Any, place: tuple[int, int | None] | None) -> Any:
        if job.wishes.explain:
            answer = explained(answer)
        if isinstance(answer, Shown):
            answer._origin, answer._place = origin, place
        return answer

    found = []
    for from_last, (_, axes, cells) in zip(reversed(range(len(questions))), questions, strict=True):
        kept = [place for place, axis in enumerate(axes) if axis not in lone]
        if not kept:
            found.append(placed(cells[0][1], (from_last, None)))
            continue
        values, details = {}, {}
        for cell, (keys, value, facts) in enumerate(cells):
            key = tuple(keys[place] for place in kept) if len(kept) > 1 else keys[kept[0]]
            values[key], details[key] = placed(value, (from_last, cell)), dict(facts)
        found.append(placed(Sweep([axes[place] for place in kept], values, details), (from_last, None)))
    for note in report.notes():
        warnings.warn(note, Note, stacklevel=_callers_level())
    whole: Answers = placed(Answers([question[0] for question in questions], found), None)
    return whole


def _callers_level() -> int:
    """Of the first frame outside this package, as `answers` sees it."""
    import sys

    level = 2
    while sys._getframe(level).f_globals.get("__package__") == __package__ and sys._getframe(level).f_back:
        level += 1
    return level
