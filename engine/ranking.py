"""Orders of candidates that one number cannot give: by Pareto front, and by what each adds."""

from collections.abc import Sequence

import numpy as np

from engine.candidate import Candidate


def pareto_keys(candidates: Sequence[Candidate]) -> dict[int, tuple[int, float]]:
    """For each id, its front and minus its crowding distance: the lower key is the better."""
    # Only several families need it, and it is slow to import.
    from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
    from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

    objectives = np.array([list(c.evaluation.families.values()) for c in candidates])
    keys = {}
    for rank, front in enumerate(NonDominatedSorting().do(objectives) if candidates else ()):
        for index, distance in zip(front, calc_crowding_distance(objectives[front]), strict=True):
            keys[candidates[index].id] = rank, -float(distance)
    return keys


def complementary(
    gaps: Sequence[Sequence[float]], size: int, weights: Sequence[float] | float = 1.0
) -> list[int]:
    """Greedily, the rows whose least gap on each instance has the lowest mean."""
    table = np.array(gaps) * weights
    chosen: list[int] = []
    while len(chosen) < min(size, len(table)):
        together = np.minimum(table, table[chosen].min(axis=0, initial=np.inf)).mean(axis=1)
        together[chosen] = np.inf
        # Of those that add nothing here, the best alone is the likeliest to add elsewhere.
        chosen.append(int(np.lexsort((table.mean(axis=1), together))[0]))
    return chosen
