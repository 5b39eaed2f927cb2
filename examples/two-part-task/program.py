"""Place 12 points in the unit square, as far from each other as possible."""

import numpy as np

COUNT = 12


# EVOLVE-BLOCK-START
def spread(points):
    step = 0.002
    for _ in range(200):
        apart = points[:, None] - points[None]
        distances = np.linalg.norm(apart, axis=2, keepdims=True) + np.eye(COUNT)[..., None]
        push = (apart / distances**2.5).sum(axis=1)
        points = (points + step * push / np.abs(push).max()).clip(0, 1)
    return points


# EVOLVE-BLOCK-END


def solve():
    return spread(np.random.default_rng(0).random((COUNT, 2)))
