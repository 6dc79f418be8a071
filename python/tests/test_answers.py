import json
import pickle
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import networkx
import oddsmith
import pytest
import sympy
from IPython.core.interactiveshell import InteractiveShell
from oddsmith import Network, Office, Percolation, ask

EXAMPLES = Path(__file__).parents[2] / "examples"


def command(*words):
    return subprocess.run(
        [Path(sys.executable).with_name("oddsmith"), *words], capture_output=True, text=True, check=False
    )


def test_a_distribution_is_a_count_of_the_rolls():
    totals = sorted(sum(sorted(roll)[1:]) for roll in product(range(1, 7), repeat=4))
    table = ask("4d6kh3")
    assert table == {total: Fraction(ways, 1296) for total, ways in Counter(totals).items()}
    assert table.mean == Fraction(sum(totals), 1296)
    assert table.variance == Fraction(sum(total**2 for total in totals), 1296) - table.mean**2
    assert [table.quantile(level) for level in (0, 0.25, 1)] == [3, totals[323], 18]
    assert table.at_least(14.5) == 1 - table.at_most(14) == Fraction(sum(total > 14 for total in totals), 1296)
    assert (table.tail, table.at_least(19), table.at_most(2)) == (None, 0, 0)
    with pytest.raises(TypeError):
        table[3] = 0


def test_a_tail_is_never_passed_off_as_listed():
    table = ask("d6! - d6!")
    assert sum(table.values()) + table.tail.chance + table.lower_tail.chance == 1
    assert table.at_least(table.tail.start) == table.tail.chance and table.tail.start not in table
    for inside in (lambda: table.at_least(10**6), lambda: table.at_most(-(10**6)), lambda: table.quantile(1)):
        with pytest.raises(oddsmith.NotExact):
            inside()


def test_values_are_values():
    assert ask("x", x='"; d6 #') == '"; d6 #'
    assert ask("x ^ 2", x=-3) == 9 and ask("x", x=0.1) == Fraction(1, 10) and ask("x + 1", x=10**5000) == 10**5000 + 1
    assert ask("pair + (1, 1)", pair=(1, 2)) == (2, 3)
    assert ask("max(draw(2, deck))", deck=range(1, 4)) == {2: Fraction(1, 3), 3: Fraction(2, 3)}
    assert ask("die + die", die=ask("d6")) == ask("2d6")
    assert ask("symbol p; chance(p)", p=0.25) == Fraction(1, 4)
    assert ask("mean(1d4 + @a.b)", dialect="foundry", values={"a.b": 2}) == Fraction(9, 2)
    with pytest.raises(oddsmith.BadInput, match="also defined"):
        ask("let x = 1; x", x=2)
    with pytest.raises(TypeError):
        ask("x", x=None)


def test_formulas_and_enclosures():
    n, rate = sympy.symbols("N lambda")
    assert sympy.simplify(ask("symbol N; mean(d(N))").to_sympy() - (n + 1) / 2) == 0
    assert ask("symbol lambda; chance(lambda)").to_sympy() == rate
    assert ask("symbol p; repeat(2, chance(p))").at_least(2).to_sympy() == sympy.Symbol("p") ** 2
    with pytest.warns(oddsmith.Note, match="not proved"):
        assert "not proved" in repr(ask("symbol n; mean(max(draw(2, {0..n})))", guess=True))
    root = ask("sqrt(2)", digits=30)
    assert root.low**2 < 2 < root.high**2 and root.high - root.low < Fraction(1, 10**30)


def test_sweeps_and_frames():
    sweep = ask("(n)d2 >= k for n in 1..2, k in 2..3")
    assert sweep.axes == ("n", "k") and sweep[2, 3] == Fraction(3, 4)
    frame = oddsmith.ask_all('(n)d2 as "a" for n in 1..2').to_pandas()
    assert list(frame.columns) == ["query", "n", "outcome", "chance", "exact"] and frame.chance.sum() == 2


def test_simulations_and_rolls_follow_their_seeds():
    table = oddsmith.simulate("d4", 4000, seed=3)
    assert table == oddsmith.simulate("d4", 4000, seed=3) != oddsmith.simulate("d4", 4000, seed=4)
    assert all(abs(estimate.value - 0.25) < 0.05 for estimate in table.values()) and abs(table.mean.value - 2.5) < 0.1
    assert set(oddsmith.roll("(d2, coin)", 200, seed=1)) == set(product([1, 2], "HT"))
    assert oddsmith.roll("d1 > 0") is True


def test_a_session_keeps_definitions_and_work():
    session = oddsmith.Session(size=30)
    session.define("def pool = (size)d6kh5")
    first, hits = session.ask("pool"), session.cache_hits
    assert session.ask("pool") == first and session.cache_hits > hits
    session.define("def pool = d2")
    assert pickle.loads(pickle.dumps(session)).ask("mean(pool + size)") == Fraction(63, 2)


def test_answers_and_questions_can_be_pickled():
    question = oddsmith.Question("d6! + x; symbol p; chance(p); sqrt(2); (n)d2 for n in 1..2", x=1)
    answers = question.ask_all()
    question_again, again = pickle.loads(pickle.dumps((question, answers)))
    assert question_again == question and again == answers and again[3][2].table() == answers[3][2].table()
    assert pickle.loads(pickle.dumps(Office(3))).chance(0.5) == Office(3).chance(0.5)


def test_a_graph_has_the_chance_of_its_connected_subgraphs():
    graph = networkx.wheel_graph(5)
    cases = product([0, 1], repeat=8)
    subgraphs = [
        networkx.restricted_view(graph, [], [edge for edge, up in zip(graph.edges, case) if not up]) for case in cases
    ]
    assert Network(graph).chance(0.5) == Fraction(sum(map(networkx.is_connected, subgraphs)), 256)
    assert Fraction(Network(graph).polynomial()("1/2")) in Network(graph).chance([0.5], approx=True)[0.5]
    networkx.set_edge_attributes(graph, 0.5, "p")
    graph.nodes[0]["reliability"] = 0.9
    assert Network(graph).chance() == Network(list(graph.edges), nodes={0: "90%"}).chance(0.5)
    with pytest.raises(oddsmith.BadInput, match="directed"):
        Network(networkx.DiGraph(graph)).chance(0.5)
    chain = networkx.DiGraph([("s", "a"), ("a", "t"), ("t", "s")])
    assert Network(chain, ["s", "t"], nodes=0.5).chance(0.5) == Fraction(1, 32)
    assert Network(chain, ["s", "t"], directed=False).chance(0.5) == Fraction(5, 8)
    assert dict(Network(chain, ["s", "t"]).cuts(0.9, most=1)) == {"s -> a": Fraction(1, 10)}


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda: ask("3d6!"), ["3d6!"]),
        (lambda: ask("output 2d4", dialect="anydice"), ["--dialect", "anydice", "output 2d4"]),
        (lambda: ask("symbol n; mean(max(2d(n)))"), ["symbol n; mean(max(2d(n)))"]),
        (
            lambda: Office(4, diagonals=True).importance(0.4),
            ["office", "--size=4", "--moves=8", "-p=0.4", "--importance"],
        ),
        (lambda: Percolation(4, bond=True).chance(), ["percolate", "--size=4", "--bond"]),
        (
            lambda: Network(EXAMPLES / "campus.edges").importance(),
            ["network", EXAMPLES / "campus.edges", "--importance"],
        ),
        (lambda: oddsmith.zombie(EXAMPLES / "zombie.in"), ["zombie", EXAMPLES / "zombie.in"]),
        (lambda: oddsmith.evens([2, 4]), ["evens", "--sides=2,4"]),
    ],
)
def test_the_command_gives_the_same_answer(answer, words):
    answer, printed = answer(), json.loads(command(*words, "--format=json").stdout)["questions"][0]["answers"]
    exact = (
        [row["chance"]["exact"] for row in printed[0]["rows"]]
        if "rows" in printed[0]
        else [row["exact"] for row in printed]
    )
    values = [answer] if isinstance(answer, oddsmith.Formula) else list(answer.values())
    assert [str(value) for value in values] == exact[: len(values)] and len(exact) - len(values) == bool(
        getattr(answer, "tail", None)
    )


def test_the_command_has_its_exit_status():
    assert command("3d").returncode == 2


def test_a_notebook_shows_tables_plots_and_formulas(capsys):
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext oddsmith\nbonus = 2")
    shell.run_cell("%%odds\ndef hit = d4")
    html = shell.run_cell('%%odds bonus\nhit + bonus as "<script>"').result._repr_html_()
    assert "<img" in html and ">1/4</td>" in html and "&lt;script&gt;" in html and "<script>" not in html
    assert "\\binom" in oddsmith.evens()._repr_latex_()
    assert not shell.run_cell("%%odds --dialect anydice\noutput 3d").success
    shown = capsys.readouterr().out
    assert "error: expected a value" in shown and "Traceback" not in shown


def test_nothing_optional_is_imported():
    script = (
        "import sys, oddsmith; oddsmith.ask('d6'); print({'pandas', 'sympy', 'networkx', 'IPython'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_hint_for_sf_leaves_the_value_itself_out():
    with pytest.raises(AttributeError, match=r"at_most\(x\), and take it from 1"):
        _ = ask("d6").sf
