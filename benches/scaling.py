#!/usr/bin/env python3
"""Times large inputs beside inputs of a tenth of their size, to show how time and memory grow with the job."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from races.kernels import contest
from timing import duration, fastest, peak_memory, run_process

NO_TWO_SIXES = "let x = [d6 for i in 1..{n}]; all(x[i] + x[i + 1] < 12 for i in 1..{n} - 1)"
WALK = "def steps(x) = if x == 0 then 0 else 1 + steps(x + d{1: 1, -1: 3})"


def long_sum(terms: int) -> str:
    return f"mean({' + '.join(f'd{2 + term % 11}' for term in range(terms))})"


def many_queries(lines: int) -> str:
    return "\n".join(f"d20 + {line} > 2d10 + {line - line % 7}" for line in range(lines))


def chain_of_lets(lines: int) -> str:
    lets = [f"let x{line} = (x{line - 1} + d6) % 7" for line in range(1, lines)]
    return "\n".join(["let x0 = 0", *lets, f"x{lines - 1} == 0"])


def many_outputs(count: int) -> str:
    return "\n".join(f"X: [highest 2 of 3d6] + {line} output X > {line + 7}" for line in range(count))


def template(fields: int) -> str:
    return "&{template:default}" + "".join(" {{" + str(field) + "=[[1d4 + ?{Bonus|1}]]}}" for field in range(fields))


def ladder(links: int) -> str:
    """Three rails, so that no links merge."""
    ends = [(node, node + step) for node in range(links * 3 // 5) for step in (1, 3) if step == 3 or node % 3 < 2]
    return "\n".join(f"{a} {b} 0.999" for a, b in ends)


def ring_of_events(events: int) -> str:
    lets = [f"let e{event} = chance(1/100)" for event in range(events)]
    return "\n".join([*lets, " or ".join(f"(e{event} and e{(event + 1) % events})" for event in range(events))])


def chain_of_states(states: int) -> str:
    return f"def step(s) = clamp(s + d{{-1, 1}}, 1, {states}); stationary(step, 1) == 1"


def office(length: int, *flags: str) -> list[str]:
    return ["office", f"--size=10x{length}", "-p", "0.5", "--occupancy=independent", *flags]


def jobs(scratch: Path) -> list[tuple[str, int, Callable[[int], list[str]]]]:
    def saved(command: str, write: Callable[[int], str]) -> Callable[[int], list[str]]:
        def arguments(size: int) -> list[str]:
            (scratch / "input").write_text(write(size))
            return [*command.split(), "input"]

        return arguments

    return [
        ("Cases in a contest file", 20_000, saved("zombie", contest)),
        ("Terms in a sum, for its mean", 3_000, saved("--file", long_sum)),
        ("Lines, each a query", 10_000, saved("--file", many_queries)),
        ("Lines, each a `let` of the last", 10_000, saved("--file", chain_of_lets)),
        ("Members of a written handful", 20_000, saved("--file", lambda n: f"size({{{str(list(range(n)))[1:-1]}}})")),
        ("Events that are shared, in a ring", 1_000, saved("--file", ring_of_events)),
        ("States of a `stationary`", 10_000, saved("--file", chain_of_states)),
        ("Dice in a list, with no two sixes in a row", 200, lambda n: [NO_TWO_SIXES.format(n=n)]),
        ("Faces of a die in a game", 1_000_000, lambda n: [f"def v = max(d{n}, mean(v) - 1); mean(v)"]),
        ("Start of a walk with one wall, for its mean", 1_000_000, lambda n: [f"{WALK}; mean(steps({n}))"]),
        ("Outputs of an AnyDice program", 10_000, saved("--dialect=anydice --file", many_outputs)),
        ("Rolls in a Roll20 template", 1_000, saved("--dialect=roll20 --at=Bonus=2 --file", template)),
        ("Links in a long network, `--approx`", 100_000, saved("network --approx", ladder)),
        ("Links in a long network, exactly", 5_000, saved("network", ladder)),
        ("Length of an office 10 wide, `--approx`", 1_000, lambda length: office(length, "--approx")),
        ("Length of an office 10 wide, exactly", 1_000, office),
    ]


def main(binary: Path) -> None:
    print("| Size of the job | n | At n/10 | At n | Peak memory at n |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, size, arguments in jobs(scratch):
            row = [name, f"{size:,}"]
            for each in (size // 10, size):
                command = [str(binary), *arguments(each), "--format=plain"]
                row.append(duration(fastest(partial(run_process, command, scratch))[0]))
            print(f"| {' | '.join(row)} | {peak_memory(command, scratch)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
