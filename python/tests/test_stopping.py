import multiprocessing
import pickle
import signal
import threading
from fractions import Fraction

import oddsmith
import pytest
from oddsmith import ask, simulate

ENDLESS = 10**15


@pytest.mark.parametrize(
    ("text", "kind", "remedy"),
    [
        ("d6 +\n é", oddsmith.BadInput, "`let`"),
        ("output 2d6", oddsmith.BadInput, '`dialect="anydice"`'),
        ("d6; d8", oddsmith.BadInput, "`ask_all`"),
        ("let x = d6; x given x > 6", oddsmith.NoAnswer, ""),
        ("mean(2 ^ d6!)", oddsmith.NotExact, "`simulate`"),
        ("symbol p; sqrt(p)", oddsmith.NeedsNumber, ""),
    ],
)
def test_errors_have_kinds_and_remedies(text, kind, remedy):
    with pytest.raises(kind) as raised:
        ask(text)
    assert remedy in str(raised.value) and "--" not in str(raised.value)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_place_counts_characters():
    with pytest.raises(ValueError, match="not defined") as raised:
        ask('"é";\nd6 + ü')
    error = raised.value
    assert (error.line, error.column, error.source[slice(*error.span)]) == (2, 6, "ü")


def test_limits_stop_the_work_and_leave_the_interpreter_well():
    with pytest.raises(TimeoutError, match="timeout="):
        simulate("d6", ENDLESS, timeout=0.1)
    with pytest.raises(oddsmith.MemoryLimit, match="max_memory="):
        ask("1000d1000", max_memory="10MB")
    with pytest.raises(oddsmith.MemoryLimit):
        oddsmith.Percolation(18).chance(0.5, max_memory=10**7)
    assert ask("d6 > 4") == Fraction(1, 3)


def test_another_thread_runs_meanwhile_and_can_interrupt():
    # A job that a shell starts in the background ignores SIGINT, and would wait here for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        simulate("d6", ENDLESS)
    assert ask("d6 > 4") == Fraction(1, 3)


def test_a_fork_can_work_after_its_parent_has():
    grid = oddsmith.Percolation(8)
    chance = grid.chance(0.5)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(grid.chance, [0.5]).get(60) == chance
