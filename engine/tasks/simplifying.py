"""Drop the terms of a winner that change none of its trials."""

from collections.abc import Sequence

from engine.rewriting.terms import without_term
from engine.scoring.instances import Instance
from engine.scoring.jobs import Scorer
from engine.tasks.scored import ScorerTask

_MOST_TRIES = 60


async def simplified(code: str, task: ScorerTask, instances: Sequence[Instance]) -> str:
    """It makes the same choices as `code` on every one of these, so their gaps still hold."""
    original, number = Scorer(code), 0
    for _ in range(_MOST_TRIES):
        if (shorter := without_term(code, number, task.signature)) is None:
            break
        if await _chooses_alike(Scorer(shorter), original, task, instances):
            code = shorter
        else:
            number += 1
    return code


async def _chooses_alike(
    one: Scorer, other: Scorer, task: ScorerTask, instances: Sequence[Instance]
) -> bool:
    """A difference usually shows at once, so the instances are taken in growing batches."""
    start = 0
    while batch := instances[start : 3 * start + 1]:
        ours, theirs = [await task.trials(scorer, batch) for scorer in (one, other)]
        if [(o.status, o.path) for o in ours] != [(o.status, o.path) for o in theirs]:
            return False
        start += len(batch)
    return True
