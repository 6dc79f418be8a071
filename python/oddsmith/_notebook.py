"""The `%%odds` cell magic."""

from __future__ import annotations

from ._answers import Formula
from ._errors import BadInput, Error
from ._programs import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load_ipython_extension(shell: Any) -> None:
    """Adds `%%odds` to an IPython shell. Importing oddsmith inside one does so too."""
    sessions: dict[str, Session] = {}

    def odds(line: str, cell: str) -> Any:
        """Answers the cell, and keeps its definitions: `%%odds [--dialect NAME] [VARIABLE...]`.

        The Python variables that are named become values.
        """
        words, dialect = line.replace("--dialect=", "--dialect ").replace(",", " ").split(), "default"
        if "--dialect" in words[:-1]:
            place = words.index("--dialect")
            dialect, words = words[place + 1], words[:place] + words[place + 2 :]
        try:
            if missing := [name for name in words if name not in shell.user_ns]:
                raise BadInput(
                    f"there is no Python variable `{missing[0]}`", "write `%%odds [--dialect NAME] [VARIABLE...]`"
                )
            session = sessions[dialect] = sessions.get(dialect) or Session(dialect)
            session.define(values={name: shell.user_ns[name] for name in words})
            found = session.ask_all(cell)
        except Error as error:
            # IPython shows these lines in the place of a traceback through this package.
            vars(error)["_render_traceback_"] = f"error: {error}".splitlines
            raise
        if len(found) == 1 and isinstance(found[0], Formula):
            return found[0]
        return found or None

    shell.register_magic_function(odds, "cell")
