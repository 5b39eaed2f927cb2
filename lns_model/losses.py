"""What training minimises. Each takes logits by state and variable, and gives a loss per state."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from lns_model.batches import Batch

TEMPERATURE = 0.07
_ABSENT = -1e4


def info_nce(logits: Tensor, batch: Batch, cosine: bool) -> Tensor:
    """Each positive must be more like the scores than all of its state's negatives are."""
    scores = logits.sigmoid() * batch.integer

    def likeness(actions: Tensor) -> Tensor:
        product = _freed_score(actions, scores)
        if cosine:
            product = product / (actions.sum(-1).sqrt() * scores.norm(dim=-1)[:, None]).clamp(1e-9)
        return product / TEMPERATURE

    rivals = likeness(batch.negatives).masked_fill(~_present(batch.negatives), -torch.inf)
    losses = functional.softplus(rivals.logsumexp(-1, keepdim=True) - likeness(batch.positives))
    return _mean_of(losses, _present(batch.positives))


def member_nce(logits: Tensor, batch: Batch) -> Tensor:
    """Each variable that a positive changes must outscore all those that none does.

    Whole actions teach only which variables are likelier than most, but a neighbourhood reaches
    far below those, and needs their order too.
    """
    log_scores, counts = functional.logsigmoid(logits), batch.positives.sum(1)
    rivals = log_scores.masked_fill((counts > 0) | ~batch.integer.bool(), _ABSENT)
    return _mean_of(functional.softplus(rivals.logsumexp(-1, keepdim=True) - log_scores), counts)


def contrastive(logits: Tensor, batch: Batch, cosine: bool) -> Tensor:
    return info_nce(logits, batch, cosine) + member_nce(logits, batch)


def imitation(logits: Tensor, batch: Batch) -> Tensor:
    """IL-LNS: the log-loss of each variable against the expert's best action."""
    best = batch.positives[:, 0]
    losses = functional.binary_cross_entropy_with_logits(logits, best, reduction="none")
    return _mean_of(losses, batch.integer.expand_as(losses))


def ranking(logits: Tensor, batch: Batch) -> Tensor:
    """The share of pairs in which the positive has a higher mean score than the negative."""
    good, bad = (
        _freed_score(actions, logits.sigmoid()) / actions.sum(-1).clamp(1)
        for actions in (batch.positives, batch.negatives)
    )
    pairs = _present(batch.positives)[:, :, None] & _present(batch.negatives)[:, None]
    return _mean_of((good[:, :, None] > bad[:, None]).flatten(1), pairs.flatten(1))


def _freed_score(actions: Tensor, scores: Tensor) -> Tensor:
    return (actions @ scores[..., None])[..., 0]


def _present(actions: Tensor) -> Tensor:
    return actions.amax(-1) > 0


def _mean_of(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum(-1) / counted.sum(-1)


LOSSES: dict[str, Callable[[Tensor, Batch], Tensor]] = {
    "cosine": partial(contrastive, cosine=True),
    "dot": partial(contrastive, cosine=False),
    "imitation": imitation,
}
