"""Edges: read their two spellings, and refuse a graph that cannot run or cannot end."""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from engine.errors import unknown
from engine.graph.source import GraphError, Location

START, END, ELSE = "start", "end", "else"
TO = "to"
"""A router's edge lists its targets under this key. Each becomes the condition `to TARGET`."""
CHAIN_CONDITIONS = ("valid", "invalid")
LOOP_CONDITIONS = ("budget_left", "budget_spent", "stagnating")

Routes = dict[str, dict[str, str]]
"""For each node, condition to target, in the order that they are tried."""


def read_routes(
    edges: list[Any], nodes: Collection[str], conditions: tuple[str, ...], at: Location
) -> Routes:
    """The first two `conditions` are each other's opposite."""
    routes: Routes = {}
    for index, edge in enumerate(edges):
        here = (*at, "edges", index)
        for origin, choices in _expand(edge, conditions, here):
            if origin not in (START, *nodes):
                raise GraphError(here, unknown("node", origin, [START, *nodes]))
            if origin in routes:
                raise GraphError(here, f"{origin} has an edge out already; a choice is one edge")
            for target in choices.values():
                if target not in (END, *nodes):
                    raise GraphError(here, unknown("node", target, [END, *nodes]))
            routes[origin] = choices
    _require_connected(routes, nodes, at)
    return routes


def is_routed(choices: Mapping[str, str]) -> bool:
    return next(iter(choices)).startswith(f"{TO} ")


def require_ending(routes: Routes, breeders: Collection[str]) -> None:
    """Each loop must spend the budget while there is some, and be left once there is none."""
    for possible, skipped, fault in (
        ("budget_left", breeders, "makes no candidate, so it would never end"),
        ("budget_spent", (), "goes on when the budget is spent; enter it by budget_left"),
    ):
        followed = {
            n: _targets(choices, possible) for n, choices in routes.items() if n not in skipped
        }
        try:
            TopologicalSorter(followed).prepare()
        except CycleError as error:
            loop = " -> ".join(reversed(error.args[1]))
            raise GraphError(("edges",), f"the loop {loop} {fault}") from None


def _targets(choices: Mapping[str, str], budget: str) -> list[str]:
    """Where a node can lead while the budget is in that state."""
    targets: list[str] = []
    for condition, target in choices.items():
        if condition in (budget, ELSE):
            return [*targets, target]
        if condition not in LOOP_CONDITIONS[:2]:
            targets.append(target)
    return targets


def _expand(
    edge: Any, conditions: tuple[str, ...], at: Location
) -> list[tuple[Any, dict[str, str]]]:
    if isinstance(edge, str) and "->" in edge:
        names = [name.strip() for name in edge.split("->")]
        return [(origin, {ELSE: target}) for origin, target in pairwise(names)]
    if not isinstance(edge, dict) or "from" not in edge:
        raise GraphError(at, "expected 'a -> b', or {from: a, CONDITION: b, else: c}")
    if edge.keys() == {"from", TO}:
        if not (isinstance(edge[TO], list) and edge[TO] and conditions == CHAIN_CONDITIONS):
            raise GraphError((*at, TO), "`to` lists a router's targets; else write 'a -> b'")
        return [(edge["from"], {f"{TO} {target}": target for target in edge[TO]})]
    for key in edge:
        if key not in ("from", ELSE, *conditions):
            raise GraphError((*at, key), unknown("condition", key, [ELSE, *conditions]))
    if ELSE not in edge and not all(condition in edge for condition in conditions[:2]):
        raise GraphError(at, "some cases have nowhere to go; add 'else'")
    ordered = sorted((key for key in edge if key != "from"), key=lambda key: key == ELSE)
    return [(edge["from"], {key: edge[key] for key in ordered})]


def _require_connected(routes: Routes, nodes: Collection[str], at: Location) -> None:
    if START not in routes:
        raise GraphError((*at, "edges"), "no edge leaves start")
    for node in nodes:
        here = (*at, "nodes", node)
        if node not in _reachable(routes, START):
            raise GraphError(here, "no edge leads here from start")
        if node not in routes:
            raise GraphError(here, "no edge leaves this node")
    for node in nodes:
        if END not in _reachable(routes, node):
            raise GraphError((*at, "nodes", node), "no way leads from here to end")


def _reachable(routes: Routes, origin: str) -> set[str]:
    found, frontier = set[str](), {origin}
    while frontier:
        frontier = {target for node in frontier for target in routes.get(node, {}).values()} - found
        found |= frontier
    return found
