"""One number from the gaps on many instances, of one family or of several."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from engine.scoring.instances import Instance
from engine.scoring.jobs import Outcome

_LEAST_ROOM = 0.1


@dataclass(frozen=True)
class Yardstick:
    """SCIP's best diver on a family."""

    gap: float
    room: float
    """Its mean gap to the optimum or, where that is not known, to the LP bound."""

    def ratio(self, gap: float) -> float:
        """With known optima this is `gap / self.gap`, a term of LLM4Solver's equation 4."""
        return 1 + (gap - self.gap) * self.weight

    @property
    def weight(self) -> float:
        return 1 / max(self.room, _LEAST_ROOM)


@dataclass(frozen=True)
class Fitness:
    """The mean gap; with yardsticks, the average improvement ratio. Lower is better."""

    yardsticks: dict[str, Yardstick] = field(default_factory=dict)

    def of(self, instances: Sequence[Instance], gaps: Iterable[float]) -> float:
        if not self.yardsticks:
            return fmean(gaps)
        means = by_family(instances, gaps).items()
        return fmean(self.yardsticks[family].ratio(gap) for family, gap in means)

    def weights(self, instances: Sequence[Instance]) -> list[float]:
        """`of` is the mean of weight times gap, plus a constant."""
        if not self.yardsticks:
            return [1.0] * len(instances)
        families = [instance.family for instance in instances]
        shares = {f: len(families) / len(set(families)) / families.count(f) for f in set(families)}
        return [shares[family] * self.yardsticks[family].weight for family in families]


@dataclass(frozen=True)
class WorkPenalty:
    """By family: points of gap for each doubling of a dive's work, beyond that of a plain dive."""

    points: dict[str, float] = field(default_factory=dict)
    plain: dict[str, float] = field(default_factory=dict)

    def of(self, instance: Instance, outcome: Outcome) -> float:
        points, plain = self.points.get(instance.family, 0.0), self.plain.get(instance.family)
        return points * math.log2(max(1.0, outcome.work / plain)) if plain else 0.0


def by_family(instances: Sequence[Instance], gaps: Iterable[float]) -> dict[str, float]:
    grouped = defaultdict(list)
    for instance, gap in zip(instances, gaps, strict=True):
        grouped[instance.family].append(gap)
    return {family: fmean(values) for family, values in grouped.items()}
