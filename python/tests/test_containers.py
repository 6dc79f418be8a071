"""No container is read as something else."""

import itertools
import pickle
from collections import Counter
from fractions import Fraction

import networkx
import numpy
import oddsmith
import pandas
import pytest
from oddsmith import BadInput, Network, ask

TRIANGLE = [("a", "b", 0.9), ("b", "c", 0.8), ("a", "c", 0.5)]
# Two of the three links or more: 0.72 + 0.45 + 0.4 - 2 * 0.36.
JOINED = Fraction(17, 20)


def graph(key, kind=networkx.Graph):
    return kind([(a, b, {key: chance}) for a, b, chance in TRIANGLE])


def test_a_series_and_a_counter_keep_their_keys():
    for die in [pandas.Series([1, 1, 1, 6]).value_counts(), pandas.Series({1: 3, 6: 1}), Counter([1, 1, 1, 6])]:
        assert ask("mean(die)", die=die) == Fraction(9, 4)
    assert ask("mean(die)", die=pandas.Series([0.25, 0.25, 0.5])) == Fraction(5, 4)
    assert ask("size(deck)", deck=Counter(land=24, spell=36)) == 60
    with pytest.raises(BadInput, match="tolist"):
        ask("mean(die)", die=pandas.Series([3, 1, 2]).sort_values())
    assert ask('die == "hit"', die=pandas.Series({"hit": 0.25, "miss": 0.75})) == Fraction(1, 4)
    assert ask("if flag then size(h) else 0", flag=numpy.True_, h=numpy.array([1, 1, 2])) == 3


def test_a_mapping_that_is_drawn_from_is_a_deck():
    deck = Counter(land=2, other=2)
    for program in [
        'count(draw(2, deck), "land") == 2',
        'def hand(cards) = draw(2, cards); count(hand(deck), "land") == 2',
        'let r = deal(deck) until size(r) == 2; count(r, "land") == 2',
        'let a = draw(1, deck); let b = draw(1, without(deck, a)); a == "land" and b == "land" and size(deck) == 4',
    ]:
        assert ask(program, deck=deck) == Fraction(1, 6), program


@pytest.mark.parametrize(
    ("program", "value", "words"),
    [
        ("mean(x)", pandas.Series([1, 1, 6]), "tolist"),
        ("mean(x)", pandas.DataFrame({"a": [5, 6, 7]}).query("a > 5").a, "tolist"),
        ("sum(x)", pandas.DataFrame({"a": [1]}), "its keys or its values"),
        ("size(x)", numpy.eye(2), "holds no handfuls"),
        ("d6 >= x[2]", [7, 15, 22], r"dict\(enumerate"),
        ("d6 in x", (1, 2), "tuple"),
        ("3d(x)", {1: 1, 4: 1}, "is a die"),
        ("let a = draw(1, x); let b = draw(1, x); a == b", [1, 2], "without"),
        ("x + 1", ask("d2 > k for k in 0..1"), "sweep"),
    ],
)
def test_what_could_be_two_things_is_refused(program, value, words):
    with pytest.raises(BadInput, match=words):
        ask(program, x=value)


def test_a_for_overrides_a_value_and_tables_show_those_that_are_used():
    swept, plain = oddsmith.ask_all("let r = (n)d2; mean(r) for n in 1..2; mean(r)", n=4)
    assert (dict(swept), plain) == ({1: Fraction(3, 2), 2: 3}, 6)
    assert "with bonus = 5\n" in ask("d2 + bonus", bonus=5, spare=1).table()


def test_an_error_has_the_corrected_text():
    with pytest.raises(BadInput) as refusal:
        ask('coin == "heads"')
    assert pickle.loads(pickle.dumps(refusal.value)).corrections == ['coin == "H"']


@pytest.mark.parametrize(
    "network",
    [
        lambda: Network({(a, b): chance for a, b, chance in TRIANGLE}),
        lambda: Network({(a, b): {"unreliability": 1 - Fraction(str(chance))} for a, b, chance in TRIANGLE}),
        lambda: Network(pandas.DataFrame(TRIANGLE, columns=["source", "target", "reliability"])),
        lambda: Network(pandas.DataFrame(TRIANGLE, columns=["x", "y", "SLA"]), ends=("x", "y"), works="SLA"),
        lambda: Network(pandas.DataFrame(TRIANGLE, columns=["from", "to", "p"]).set_index(["from", "to"])),
        lambda: Network(pandas.DataFrame(TRIANGLE).set_index([0, 1])[2]),
        lambda: Network(pandas.DataFrame(TRIANGLE)),
        lambda: Network([{"from": a, "to": b, "uptime": chance} for a, b, chance in TRIANGLE]),
        lambda: Network(numpy.array([[0, 1, 0.9], [1, 2, 0.8], [0, 2, 0.5]]), between=[0, 1, 2]),
        lambda: Network(graph("Reliability")),
        lambda: Network(graph("weight"), key="weight"),
        lambda: Network(graph("p").edges),
        lambda: Network(graph("weight").edges(data="weight")),
        lambda: Network(graph("p").edges(data=True)),
        lambda: Network(graph("p", networkx.MultiGraph).edges),
        lambda: Network(graph("p", networkx.MultiGraph).edges(keys=True, data=True)),
        lambda: Network(TRIANGLE + [(b, a, chance) for a, b, chance in TRIANGLE], repeats="merge"),
        lambda: Network("\n".join(networkx.generate_edgelist(graph("p")))),
        lambda: Network("\n".join(networkx.generate_gml(graph("p")))),
    ],
)
def test_links_are_read_from_what_holds_them(network):
    assert pickle.loads(pickle.dumps(network())).chance() == JOINED


@pytest.mark.parametrize(
    ("network", "words"),
    [
        (lambda: Network(graph("weight")), "works="),
        (lambda: Network(graph("weight"), key="wieght"), "did you mean `weight`"),
        (lambda: Network(list(networkx.MultiGraph(["ab", "ab"]).edges)), "multigraph"),
        (lambda: Network(networkx.to_numpy_array(networkx.path_graph(3))), "adjacency"),
        (lambda: Network(networkx.to_pandas_adjacency(networkx.path_graph(3))), "adjacency"),
        (lambda: Network(networkx.to_dict_of_lists(networkx.grid_2d_graph(2, 2))), "neighbours"),
        (lambda: Network(networkx.to_dict_of_dicts(networkx.grid_2d_graph(2, 2))), "neighbours"),
        (lambda: Network(graph("p", networkx.DiGraph).edges(data=True)).chance(), "directed"),
        (lambda: Network(graph("p_fail"), key="p_fail"), "fails="),
        (lambda: Network(graph("p_fail").edges(data="p_fail")), "fails="),
        (lambda: Network(pandas.Series({(0, 1): 0.1}, name="p_fail")), "fails="),
        (lambda: Network(list(pandas.DataFrame(TRIANGLE, columns=["a", "b", "p_fail"]).itertuples(False))), "fails="),
        (lambda: Network(["s1", "t1"]), "two nodes"),
        (lambda: Network([(0, 1), (1, 0), (1, 2), (2, 1)]), "repeats="),
    ],
)
def test_links_that_could_be_something_else_are_refused(network, words):
    with pytest.raises(BadInput, match=words):
        network().chance(0.9)


def test_estimates_and_enclosures_are_no_tuples():
    estimates = [oddsmith.simulate("d6 >= 4", trials=1000, seed=seed) for seed in range(3)]
    assert abs(numpy.mean(numpy.array(estimates, dtype=float)) - 0.5) < 0.1
    for misuse in [lambda: numpy.mean(estimates), lambda: ask("sqrt(2)") * 2, lambda: ask("x", x=estimates[0])]:
        with pytest.raises(TypeError):
            misuse()


def test_pickles_of_the_first_version_load():
    # Named tuples were pickled as their class and their fields, and a network with its nodes as bare names.
    estimate = b"\x80\x02coddsmith\nEstimate\n(K\x01K\x00K\x02K\x09t\x81."
    assert pickle.loads(estimate) == oddsmith.Estimate(1, 0, 2, trials=9)
    network = Network.__new__(Network)
    vars(network).update(_maker="network", _arguments=((["a", "b"], [("a", "b", Fraction(1, 3))]), [], {}))
    assert pickle.loads(pickle.dumps(network)).chance() == Fraction(1, 3)


def test_long_values_stay_within_their_limits():
    assert ask("size(x)", x=list(range(20_000))) == 20_000
    assert "about" in repr(ask("max(6000d6)"))
    with pytest.raises(oddsmith.MemoryLimit):
        ask("size(x)", x=itertools.count(), max_memory="10MB")
    with pytest.raises(oddsmith.MemoryLimit):
        ask("size(x)", x=range(10**12), max_memory="10MB")
    with pytest.raises(oddsmith.TimeLimit):
        ask("size(x)", x=itertools.count(), timeout=0.01)


def test_a_dict_and_a_frame_are_indexed_by_their_own_keys():
    assert ask("d6 >= x[2]", x={1: 15, 2: 3}) == Fraction(2, 3)
    weather = pandas.DataFrame([[0.9, 0.1], [0.5, 0.5]], index=["sun", "rain"], columns=["sun", "rain"])
    assert ask('stationary(x) == "sun"', x=weather) == Fraction(5, 6)
