"""The network: embeddings, two rounds of graph attention, and an MLP. For NumPy and torch alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lns_model.graph import ROW_FEATURES, SIGNS, VARIABLE_FEATURES, Array, Graph, Product, features

WIDTH, HEADS = 32, 4
LOGIT_LIMIT = 8.0
EMPTY_WEIGHT = 1e-3
"""Added to the sum of a node's weights, since a node may have no edge."""

Weights = Mapping[str, Array]

LAYERS = {
    "variable": (VARIABLE_FEATURES, WIDTH),
    "variable.again": (WIDTH, WIDTH),
    "row": (ROW_FEATURES, WIDTH),
    **{
        f"{way}.{sign}.{part}": (WIDTH, size)
        for way in ("to_rows", "to_variables")
        for sign in SIGNS
        for part, size in (("logit", HEADS), ("value", WIDTH))
    },
    "row.message": (WIDTH, WIDTH),
    "row.mass": (HEADS, WIDTH),
    "variable.message": (WIDTH, 2 * WIDTH),
    "variable.mass": (HEADS, 2 * WIDTH),
    "variable.own": (WIDTH, 2 * WIDTH),
    "hidden": (2 * WIDTH, WIDTH),
    "output": (WIDTH, 1),
}
"""Inputs and outputs of each matrix."""
BIASED = ("variable", "variable.again", "row", "variable.own", "hidden", "output")
SHAPES = LAYERS | {f"{name}.bias": LAYERS[name][1:] for name in BIASED}


def logits(weights: Weights, graph: Graph, windows: Array) -> Array:
    """By variable and state. A score is the sigmoid of its logit."""

    def layer(name: str, table: Array) -> Array:
        result = table @ weights[name]
        if name in BIASED:
            result += weights[f"{name}.bias"]
        return result

    def updated(name: str, own: Array, message: Array, mass: Array) -> Array:
        total = layer(f"{name}.message", message)
        total += layer(f"{name}.mass", mass)
        total += own
        return total.clip(min=0)

    xp, states = graph.xp, windows.shape[-1]
    variables, rows = features(graph, windows)
    variables = layer("variable.again", layer("variable", variables).clip(min=0)).clip(min=0)
    heard = attend(xp, weights, "to_rows", graph.to_rows, variables, states)
    rows = updated("row", layer("row", rows), *heard)
    heard = attend(xp, weights, "to_variables", graph.to_variables, rows, states)
    variables = updated("variable", layer("variable.own", variables), *heard)
    return layer("output", layer("hidden", variables).clip(min=0)).reshape(-1, states)


def attend(
    xp: Any, weights: Weights, way: str, products: dict[str, Product], sources: Array, states: int
) -> tuple[Array, Array]:
    """For each target, the softmax-weighted mean of its sources, and the log of the weights' sum.

    An edge's logit is its source's, for the coefficient's sign, plus the log of the coefficient's
    size. The softmax is then a ratio of two sparse products, and no table of edges is ever made.
    """
    sums: list[tuple[Array, Array]] = []
    for sign, product in products.items():
        logit = sources @ weights[f"{way}.{sign}.logit"]
        weight = xp.exp(LOGIT_LIMIT * xp.tanh(logit / LOGIT_LIMIT))
        values = (sources @ weights[f"{way}.{sign}.value"]).reshape(-1, HEADS, WIDTH // HEADS)
        weighted, mass = (
            product(table.reshape(len(table) // states, -1))
            for table in (values * weight[..., None], weight)
        )
        sums.append((weighted, mass))
    weighted, mass = (sum(others, first) for first, *others in zip(*sums, strict=True))
    mass = mass.reshape(-1, HEADS) + EMPTY_WEIGHT
    mean = weighted.reshape(-1, HEADS, WIDTH // HEADS) / mass[..., None]
    return mean.reshape(-1, WIDTH), xp.log(mass)


def log_scores(
    weights: Weights, graph: Graph, window: Sequence[NDArray[np.float64]]
) -> NDArray[np.float64]:
    """Of one state, on NumPy."""
    answer = logits(weights, graph, np.array(window, np.float32)[..., None])
    return np.asarray(-np.logaddexp(0, -answer[:, 0]), float)
