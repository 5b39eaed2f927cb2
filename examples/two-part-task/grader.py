"""Sees only what `solve` returned, as JSON. It must not believe that to be well formed."""

from itertools import combinations
from math import dist


def grade(points):
    if len(points) != 12 or not all(len(p) == 2 and 0 <= min(p) <= max(p) <= 1 for p in points):
        raise ValueError("expected 12 points in the unit square")
    return {"combined_score": min(dist(p, q) for p, q in combinations(points, 2))}
