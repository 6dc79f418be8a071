"""Python's many ways to hold a network, brought to a file's text or to lists of nodes and links."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral, Number, Real

from ._errors import BadInput
from ._values import is_frame, is_series, number, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Attributes = dict[str, str]
    # A link has its attributes, or its chance, or neither.
    Listed = tuple[list[tuple[str, Attributes]], list[tuple[str, str, object]]]


def is_directed(links: Any) -> bool:
    """Whether it is a directed graph, or a view of the edges of one."""
    if hasattr(links, "is_directed") and not is_frame(links):
        return bool(links.is_directed())
    return type(links).__module__.startswith("networkx") and type(links).__name__.startswith(("Out", "In"))


def read(links: Any) -> str | Listed:
    if isinstance(links, str | os.PathLike):
        return text_of(links)
    if hasattr(links, "is_directed"):
        return _listed(links.nodes(data=True), links.edges(data=True))
    if hasattr(links, "tocoo"):
        _refuse_matrix()
    if is_frame(links):
        return _sheet(links)
    if isinstance(links, Mapping) or is_series(links):
        return _listed([], [_keyed(ends, own) for ends, own in links.items()])
    rows = links.tolist() if hasattr(links, "tolist") else list(links)
    if rows and all(isinstance(row, Mapping) for row in rows):
        headings = list(dict.fromkeys(heading for row in rows for heading in row))
        return _csv([headings, *([row.get(heading) for heading in headings] for row in rows)])
    if loose := [row for row in rows if isinstance(row, str | Mapping) or not isinstance(row, Iterable)]:
        raise BadInput(f"a link is two nodes and perhaps a chance, and {loose[0]!r} is not")
    rows = [tuple(row) for row in rows]
    if _is_matrix(rows):
        _refuse_matrix()
    if _has_edge_keys(rows):
        raise BadInput(
            "the third part of each link could be its chance, or a multigraph's key",
            "pass the graph itself, or write the chances as floats",
        )
    if hasattr(links, "tolist"):
        # An array with chances in it holds its nodes' numbers as floats too.
        rows = [
            (*(int(end) if isinstance(end, float) and end.is_integer() else end for end in row[:2]), *row[2:])
            for row in rows
        ]
    return _listed([], [(*row[:2], row[3]) if len(row) == 4 and isinstance(row[3], Mapping) else row for row in rows])


def third_name(links: Any) -> str | None:
    """What the chances are called, where each link has just one number."""
    if is_series(links):
        name = links.name
    elif isinstance(links, list | tuple) and links and len(getattr(links[0], "_fields", ())) == 3:
        name = links[0]._fields[2]
    else:
        # That of NetworkX's `edges(data=name)`.
        name = getattr(links, "_data", None) if type(links).__module__.startswith("networkx") else None
    return name if isinstance(name, str) else None


def under(name: str, listed: Listed) -> Listed:
    """With each link's number as an attribute, so that the engine can see what its name says."""
    nodes, links = listed
    return nodes, [(a, b, {name: str(own)} if isinstance(own, Number) else own) for a, b, own in links]


def _refuse_matrix() -> None:
    raise BadInput(
        "this looks like an adjacency matrix, and not a list of links",
        'pass `networkx.from_numpy_array(matrix)`, with `key="weight"` if its entries are chances; '
        "or for links, a dict from pairs to chances",
    )


def _is_matrix(rows: list[tuple[Any, ...]]) -> bool:
    if len(rows) < 2 or not all(len(row) == len(rows) and all(isinstance(it, Real) for it in row) for row in rows):
        return False
    is_hollow = all(row[place] == 0 and 0 <= min(row) <= max(row) <= 1 for place, row in enumerate(rows))
    return len(rows) > 3 or is_hollow or rows == list(zip(*rows, strict=True))


def _has_edge_keys(rows: list[tuple[Any, ...]]) -> bool:
    """NetworkX numbers the links between each two nodes from 0."""
    seen: Counter[frozenset[object]] = Counter()
    for row in rows:
        if len(row) != 3 or not isinstance(row[2], Integral) or row[2] != seen[frozenset(row[:2])]:
            return False
        seen[frozenset(row[:2])] += 1
    return bool(rows)


def _keyed(ends: Any, own: Any) -> tuple[object, ...]:
    """From an item of a mapping. A multigraph's key may follow the ends."""
    is_data = isinstance(own, Mapping) and all(isinstance(name, str) for name in own)
    if (
        not isinstance(ends, tuple)
        or len(ends) not in (2, 3)
        or not (is_data or own is None or isinstance(own, Number | str))
    ):
        raise BadInput(
            f"a dict of links has a chance for each pair of nodes, and its item for {ends!r} is not that",
            "for a dict of each node's neighbours, pass `networkx.Graph(neighbours)`",
        )
    return (*ends[:2], own)


def _sheet(frame: Any) -> str | Listed:
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    if list(frame.columns) == list(range(len(frame.columns))):
        return read(rows)
    if len(rows) > 1 and set(frame.index) == set(frame.columns):
        _refuse_matrix()
    return _csv([list(frame.columns), *rows])


def _csv(rows: list[list[Any]]) -> str:
    import csv
    import io

    text = io.StringIO("sep=,\n")
    text.seek(0, io.SEEK_END)
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _attributes(data: Mapping[Any, Any]) -> Attributes:
    """Those that are numbers or text. NaN is how pandas says that there is none."""
    return {str(name): str(it) for name, it in data.items() if isinstance(it, Number | str) and str(it) != "nan"}


def _listed(nodes: Iterable[tuple[object, Any]], links: Iterable[tuple[Any, ...]]) -> Listed:
    """The engine knows nodes by their names."""
    data, listed = dict(nodes), []
    for link in links:
        if len(link) not in (2, 3):
            raise BadInput(f"a link is two nodes and perhaps a chance, and {link!r} is not")
        a, b, own = (*link, None)[:3]
        own = _attributes(own) if isinstance(own, Mapping) else None if own is None else number(own)
        listed.append((a, b, own))
        data.setdefault(a, {})
        data.setdefault(b, {})
    # 1 and 1.0 are one node, and go by its first name.
    names = {node: str(node) for node in data}
    if len(set(names.values())) < len(names):
        raise BadInput("two different nodes have the same name, as 1 and '1' do")
    return (
        [(names[node], _attributes(own)) for node, own in data.items()],
        [(names[a], names[b], own) for a, b, own in listed],
    )
