"""Boxes and arrows. Graphviz only places them: it gets sizes and never text, so no text can be its markup."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

_LINE_HEIGHT = 15
_NODE_CHARACTER, _EDGE_CHARACTER = 7.2, 6.2
_NODE_COLUMNS, _EDGE_COLUMNS = 18, 16
_POINTS_AN_INCH = 72
_MARGIN = 6


@dataclass(frozen=True)
class Node:
    name: str
    """Edges refer to it by this."""
    remark: str = ""
    """In lighter type, under a name of one line."""
    kind: Literal["step", "start", "end"] = "step"


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    label: str
    """Line breaks are kept."""
    weight: float = 0.5
    """From 0 to 1. Heavier edges are thicker, and kept straighter."""


class Label(NamedTuple):
    x: float
    y: float
    """Of the center."""
    width: float
    height: float
    lines: list[str]


class Arrow(NamedTuple):
    curve: list[tuple[float, float]]
    """The start, then three points for each Bézier segment."""
    tip: tuple[float, float]
    weight: float
    label: Label


class Drawing(NamedTuple):
    width: float
    height: float
    boxes: list[tuple[Node, Label]]
    arrows: list[Arrow]


@dataclass(frozen=True)
class Graph:
    """A flow chart, read from the top."""

    title: str
    nodes: Sequence[Node]
    edges: Sequence[Edge]

    def exits(self) -> list[tuple[Node, list[Edge]]]:
        """List the arrows out of each box, for a screen on which the drawing is too small to read."""
        leaving = [(node, [edge for edge in self.edges if edge.source == node.name]) for node in self.nodes]
        return [(node, edges) for node, edges in leaving if edges]

    def drawing(self) -> Drawing:
        boxes = [
            _sized(f"{node.name}\n{node.remark}", _NODE_COLUMNS, _NODE_CHARACTER, 7) for node in self.nodes
        ]
        labels = [_sized(edge.label, _EDGE_COLUMNS, _EDGE_CHARACTER, 3) for edge in self.edges]
        placed = _place(self._dot(boxes, labels))
        width, height = map(float, placed["bb"].split(",")[2:])

        def point(text: str) -> tuple[float, float]:
            x, y = map(float, text.split(",")[-2:])
            return round(x + _MARGIN, 1), round(height - y + _MARGIN, 1)

        def moved(label: Label, text: str) -> Label:
            return Label(*point(text), label.width, label.height, label.lines)

        spots = {each["name"]: each.get("pos") for each in placed.get("objects", ())}
        arrows = []
        for route in placed.get("edges", ()):
            tip, *curve = map(point, route["pos"].split())
            number = int(route["id"])
            arrows.append(Arrow(curve, tip, self.edges[number].weight, moved(labels[number], route["lp"])))
        return Drawing(
            round(width + 2 * _MARGIN),
            round(height + 2 * _MARGIN),
            [(node, moved(boxes[number], spots[str(number)])) for number, node in enumerate(self.nodes)],
            arrows,
        )

    def _dot(self, boxes: list[Label], labels: list[Label]) -> str:
        numbers = {node.name: number for number, node in enumerate(self.nodes)}
        lines = ['nodesep=0.15; ranksep=0.3; node [shape=box, fixedsize=true, label=""]']
        for number, box in enumerate(boxes):
            width, height = box.width / _POINTS_AN_INCH, box.height / _POINTS_AN_INCH
            lines.append(f"{number} [width={width:.3f}, height={height:.3f}]")
        for number, (edge, label) in enumerate(zip(self.edges, labels, strict=True)):
            room = f'cellspacing="0" fixedsize="true" width="{label.width:.0f}" height="{label.height:.0f}"'
            lines.append(
                f"{numbers[edge.source]} -> {numbers[edge.target]} [id={number}, "
                f"weight={1 + round(9 * edge.weight)}, "
                f'label=<<table border="0" cellpadding="0" {room}><tr><td></td></tr></table>>]'
            )
        return "digraph {\n" + "\n".join(lines) + "\n}"


def _sized(text: str, columns: int, character: float, padding: float) -> Label:
    lines = [
        line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, columns, max_lines=3)
    ]
    width = character * max(map(len, lines), default=1) + 2 * padding + 6
    return Label(0, 0, round(width), _LINE_HEIGHT * max(len(lines), 1) + 2 * padding, lines)


def _place(dot: str) -> dict:
    import pygraphviz  # Most pages have no graph.

    return json.loads(pygraphviz.AGraph(string=dot).draw(format="json0", prog="dot"))
