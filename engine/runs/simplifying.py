"""Drop the terms of a winner that change none of its dives."""

from collections.abc import Sequence

from engine.rewriting.terms import without_term
from engine.scoring.diving import DivingTask
from engine.scoring.instances import Instance
from engine.scoring.jobs import Scorer

_MOST_TRIES = 60


async def simplified(code: str, task: DivingTask, instances: Sequence[Instance]) -> str:
    """It makes the same choices as `code` on every one of these, so their gaps still hold."""
    original, number = Scorer(code), 0
    for _ in range(_MOST_TRIES):
        if (shorter := without_term(code, number)) is None:
            break
        if await _dives_alike(Scorer(shorter), original, task, instances):
            code = shorter
        else:
            number += 1
    return code


async def _dives_alike(
    one: Scorer, other: Scorer, task: DivingTask, instances: Sequence[Instance]
) -> bool:
    """A difference usually shows at once, so the instances are taken in growing batches."""
    start = 0
    while batch := instances[start : 3 * start + 1]:
        ours, theirs = [await task.dives(scorer, batch) for scorer in (one, other)]
        if [(o.status, o.path) for o in ours] != [(o.status, o.path) for o in theirs]:
            return False
        start += len(batch)
    return True
