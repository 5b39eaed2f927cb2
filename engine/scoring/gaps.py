"""How far a solution is from a reference, in percent, and what that costs a candidate."""

from dataclasses import dataclass

NO_SOLUTION_GAP = 200.0
_COMPRESSED_ABOVE = NO_SOLUTION_GAP / 2
_ZERO = 1e-6
HOW_COUNTED = (
    f"Lower is better. No solution counts as {NO_SOLUTION_GAP:.0f}, and gaps above "
    f"{_COMPRESSED_ABOVE:.0f} are compressed to stay below that."
)


@dataclass(frozen=True)
class Reference:
    """What an instance's solutions are measured against."""

    value: float
    maximise: bool

    def gap(self, objective: float) -> float:
        """Positive if worse than the reference. Against zero it is the plain difference."""
        shortfall = self.value - objective if self.maximise else objective - self.value
        return 100 * shortfall / (abs(self.value) if abs(self.value) > _ZERO else 1.0)


def counted_gap(reference: Reference | None, objective: float | None) -> float:
    """The gap that goes into a mean: exact up to 100%, and always below that of no solution."""
    if reference is None or objective is None:
        return NO_SOLUTION_GAP
    gap = reference.gap(objective)
    if abs(gap) <= _COMPRESSED_ABOVE:
        return gap
    return (NO_SOLUTION_GAP if gap > 0 else -NO_SOLUTION_GAP) - _COMPRESSED_ABOVE**2 / gap
