"""How answers show themselves: as the engine's own tables and plots."""

from __future__ import annotations

import os

from . import _core
from ._errors import BadInput, Error
from ._job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Origin:
    """The report that answers came from. It cannot be pickled, so it is then worked out again when it is wanted."""

    def __init__(self, job: Job, report: _core.Report | None = None) -> None:
        self.job, self._report = job, report

    def __reduce__(self) -> tuple[object, ...]:
        return Origin, (self.job,)

    def report(self) -> _core.Report:
        self._report = self._report or self.job.run({})
        return self._report


class Shown:
    """An answer that has a table, and perhaps a plot."""

    _origin: Origin | None = None
    # Its question, counted from the last, and its cell.
    _place: tuple[int, int | None] | None = None

    def _write(self, format: str, exact: bool = False, every_row: bool = False) -> str:
        if self._origin is None:
            raise Error("a part of an answer has no table or plot of its own")
        report = self._origin.report()
        return (report.part(*self._place) if self._place else report).write(format, exact, every_row)

    def table(self, format: str = "table", *, exact: bool = False, every_row: bool = False) -> str:
        """As the command prints it: "table", "plain", "json", "csv", "latex" or "markdown"; or as "html".

        `exact` shows long fractions too, and `every_row` groups no rows.
        """
        return self._write(format, exact, every_row)

    @property
    def steps(self) -> list[str]:
        """How it was found, if it was asked for with `explain=True`."""
        import json

        steps = [
            step for question in json.loads(self._write("json"))["questions"] for step in question.get("steps", [])
        ]
        return [" ".join(filter(None, [step["text"], step.get("equation")])) for step in steps]

    def _draw(self, ax: Any) -> None:
        raise BadInput("only a distribution or a sweep of numbers is drawn on axes", "leave out `ax`")

    def plot(self, file: str | os.PathLike[str] | None = None, *, ax: Any = None) -> Any:
        """Its chart as SVG, which is also saved if a file is named; or else drawn on Matplotlib's `ax`, which is returned."""
        if ax is not None:
            self._draw(ax)
            return ax
        picture = Picture(self._write("svg"))
        if file is not None:
            with open(file, "w", encoding="utf-8") as out:
                out.write(picture)
        return picture


class Charted(Shown):
    """One that a notebook shows as a chart over a table."""

    def _repr_html_(self) -> str:
        from base64 import b64encode

        try:
            chart = f'<img alt="A chart of the table below" src="data:image/svg+xml;base64,{b64encode(self.plot().encode()).decode()}">'
        except BadInput:
            chart = ""
        return chart + self.table("html")

    def __str__(self) -> str:
        return self.table().rstrip("\n")

    def _records(self) -> list[dict[str, object]]:
        raise NotImplementedError

    def to_pandas(self) -> Any:
        """A frame with a row for each value or outcome. `exact` has the answers themselves, beside their floats."""
        import pandas

        return pandas.DataFrame(self._records())


class Picture(str):
    """The text of an SVG file, which a notebook draws."""

    def _repr_svg_(self) -> str:
        return str(self)
