"""The router `bandit`: the role or model that gains most for its cost gets most offspring."""

from statistics import fmean, median

from pydantic import Field

from engine.graph.steps import ChainContext, Router

_LEAST_COST = 0.05
"""Of the mean cost. Even a free call leads to an evaluation."""


class Bandit(Router):
    """A recent offspring's gain is how far it is ahead of the population's median."""

    explore: float = Field(default=0.15, ge=0, le=1)
    """The share of offspring that is spread evenly."""

    async def choose(self, targets: list[str], context: ChainContext) -> str:
        arms = [[c for c in context.history if target in c.trail] for target in targets]
        tried = [candidate for arm in arms for candidate in arm]
        if not (tried and context.population) or context.rng.random() < self.explore:
            return context.rng.choice(targets)
        middle = median(member.fitness for member in context.population)
        gains = {c.id: max(0.0, middle - c.fitness) for c in tried}
        usual_gain, usual_cost = fmean(gains.values()) or 1.0, fmean(c.cost for c in tried) or 1.0
        merits = []
        for arm in arms:
            # Each arm starts with one offspring of the usual gain, so that none is given up early.
            gain = (1 + sum(gains[c.id] for c in arm) / usual_gain) / (1 + len(arm))
            cost = fmean(c.cost for c in arm) / usual_cost if arm else 0.0
            merits.append((gain / (cost + _LEAST_COST)) ** 2)
        return context.rng.choices(targets, merits)[0]
