"""What the scorers that give one number for each variable share."""

from collections.abc import Callable, Mapping, Sequence
from itertools import starmap

import numpy as np

from solver_adapters.dive import Floats, NotANumber, Table

Features = Mapping[str, tuple[str, str]]
"""For each name, a type code that NumPy and `struct` both know, and a meaning."""
Ranker = Callable[[Table], Floats]
"""Takes one row per variable; gives one row, the scores."""


def by_row(function: Callable[..., float]) -> Ranker:
    """Make a ranker of a trusted function of the features."""
    return lambda rows: np.array([list(starmap(function, rows.tolist()))], float)


def scores_of(
    ranker: Ranker, names: Sequence[str], features: Features, source: object, count: int
) -> Floats:
    """Each feature is the attribute of `source` with that name. Raises `NotANumber`."""
    rows = np.empty(count, [(name, features[name][0]) for name in names])
    for name in names:
        rows[name] = getattr(source, name)
    scores: Floats = ranker(rows)[0]
    if np.isnan(scores).any():
        raise NotANumber("the function returned NaN as a score")
    return scores
