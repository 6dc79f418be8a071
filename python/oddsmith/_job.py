"""One request to the engine, as plain data that can be pickled; and how it is run, here or on other machines."""

from __future__ import annotations

from collections import namedtuple

from . import _core
from ._errors import Error
from ._values import Allowance, size_in_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from concurrent.futures import Executor
    from typing import Any, TypedDict

    class Limits(TypedDict, total=False):
        timeout: float | None
        max_memory: float | str | None
        executor: Executor | None
        pieces: int


PIECES = 8
# A value with more members than this takes a noticeable time to read.
LONG = 10_000
LIMITS = {"timeout", "max_memory", "executor", "pieces"}

Wishes = namedtuple(
    "Wishes", "approx guess explain digits trials max_memory", defaults=[False, False, False, None, None, None]
)

# A worker keeps its tables from one piece to the next.
_worker_cache: _core.Cache | None = None


class Job:
    """`maker` is the engine's function that makes a subject of the `arguments`."""

    def __init__(self, maker: str, arguments: tuple[object, ...], wishes: Wishes) -> None:
        self.maker, self.arguments, self.wishes = maker, arguments, wishes

    def subject(self) -> _core.Subject:
        subject: _core.Subject = getattr(_core, self.maker)(*self.arguments)
        return subject

    def _has_long_value(self) -> bool:
        values = self.arguments[2] if self.maker == "program" else None
        return isinstance(values, dict) and any(
            isinstance(value, list | dict | tuple) and len(value) > LONG for value in values.values()
        )

    def _subject_within(self, allowance: Allowance) -> _core.Subject:
        """Reading a program cannot be stopped, so it is left behind on a thread of its own if it takes too long."""
        from concurrent import futures

        reader = futures.ThreadPoolExecutor(1)
        try:
            return reader.submit(self.subject).result(allowance.left())
        except futures.TimeoutError:
            raise allowance.passed() from None
        finally:
            reader.shutdown(wait=False)

    def run(
        self, limits: Limits, subject: _core.Subject | None = None, cache: _core.Cache | None = None
    ) -> _core.Report:
        if unknown := limits.keys() - LIMITS:
            raise TypeError(f"there is no keyword argument {min(unknown)!r}")
        if (max_memory := limits.get("max_memory")) is not None:
            self.wishes = self.wishes._replace(max_memory=size_in_bytes(max_memory))
        timeout, executor = limits.get("timeout"), limits.get("executor")
        if subject is None and timeout is not None and self._has_long_value():
            allowance = Allowance(timeout)
            subject, timeout = self._subject_within(allowance), allowance.left()
        subject = subject or self.subject()
        if executor is not None:
            return self._lead(subject, Allowance(timeout), executor, limits.get("pieces", PIECES))
        report = _core.answer(subject, self.wishes, timeout, cache, None)
        assert isinstance(report, _core.Report)
        return report

    def _lead(self, subject: _core.Subject, allowance: Allowance, executor: Executor, pieces: int) -> _core.Report:
        """Starts afresh with each work that has been done in pieces, until none is wanted."""
        import pickle
        from concurrent import futures

        left, cache = allowance.left, _core.Cache()
        done: list[tuple[int, list[list[int]]]] = []
        while isinstance(wanted := _core.answer(subject, self.wishes, left(), cache, (done, None)), tuple):
            work, count = wanted[0], max(1, min(wanted[1], pieces))
            # As bytes, since Dask would look for tasks inside tuples and lists.
            tasks = [
                pickle.dumps((_core.VERSION, self, left(), (done, (work, piece, count)))) for piece in range(count)
            ]
            running = [executor.submit(do_piece, task) for task in tasks]
            try:
                done.append((work, [future.result(left()) for future in running]))
            except (futures.TimeoutError, TimeoutError) as error:
                if isinstance(error, Error) or left() != 0:
                    raise
                raise allowance.passed() from None
            finally:
                for future in running:
                    future.cancel()
        assert isinstance(wanted, _core.Report)
        return wanted


def do_piece(task: bytes) -> Any:
    """What a worker runs."""
    import pickle

    global _worker_cache
    version, job, timeout, entries = pickle.loads(task)
    if version != _core.VERSION:
        raise Error(
            f"a worker has oddsmith {_core.VERSION}, and the question is from {version}", "install the same on both"
        )
    _worker_cache = _worker_cache or _core.Cache()
    words = _core.answer(job.subject(), job.wishes, timeout, _worker_cache, entries)
    if not isinstance(words, list):
        raise Error("a worker did not come to its piece of the work")
    return words
