"""What roles are told about diving and about features, from the training instances alone."""

from collections.abc import Sequence
from statistics import median

from agents.program import Brief, Feature, Output
from engine.scoring.fitness import Yardstick
from engine.scoring.gaps import NO_SOLUTION_GAP
from engine.scoring.signature import DIVING, FUNCTION, Signature

_BACKGROUND = """\
You are designing a diving heuristic for SCIP, a solver for mixed-integer linear programs. The \
program minimises a linear objective under linear constraints, and some variables must be whole \
numbers. A dive looks for a good feasible solution quickly. It starts at the optimum of the LP \
relaxation and repeats:

1. Your function scores each integer variable whose LP value is fractional.
2. The variable with the highest score is bounded up to its ceiling or down to its floor, as your \
function says.
3. The solver propagates that bound and solves the LP again. If this is infeasible it tries the \
other direction once, and if that fails too the dive ends.
4. Whenever the LP solution is integral, or can be rounded without harm, it is kept.

Only the order of the scores matters, and early choices cannot be undone."""
_FITNESS = f"""\
A function's fitness is the mean gap, in percent, between its best solution and a reference value, \
over a set of similar instances. Lower is better, below 0 beats the reference, and an instance \
with no solution counts as {NO_SOLUTION_GAP:.0f}."""
_RATIO = """\
One function must serve several families of instances. On each, its mean gap to a \
reference is compared with that of SCIP's best diver. Its fitness is the average of these ratios: \
lower is better, and below 1 beats SCIP. An instance with no solution counts heavily against it."""
_OUTPUTS = (
    Output("score", float, "the variable with the highest score is rounded next"),
    Output("roundup", bool, "True to round that variable up, False to round it down"),
)
_KINDS = {"?": bool, "i": int, "d": float}
_SIGNED = {"candsol", "obj", "rootsolval", "rootredcost", "avgsol", "lastmove", "knapfit"}
_SIGNED |= {"gain", "profit", "policy"}
_ARBITRARY = {"position"}

Ranges = dict[str, list[float]]
"""What `Survey.ranges` gives."""


def diving_brief(
    names: Sequence[str],
    surveys: dict[str, list[Ranges]],
    yardsticks: dict[str, Yardstick],
    work_prices: dict[str, float],
) -> Brief:
    """All three tables are by family. There are `yardsticks` only if there are several."""
    names = [name for name in names if name not in _ARBITRARY]
    everywhere = [survey for family in surveys.values() for survey in family]
    fitness = _RATIO if yardsticks else _FITNESS
    if work_prices:
        prices = (f"{p:.2g}" + f" on {f}" * bool(yardsticks) for f, p in work_prices.items())
        fitness += f" Each doubling of a dive's work adds to its gap: {', '.join(prices)}."
    for family, yardstick in yardsticks.items():
        features = (feature_seen(name, surveys.get(family, []), DIVING) for name in names)
        fitness += (
            f"\n\nOn {family}, SCIP's best diver has a gap of {yardstick.gap:.2f}, and a point of "
            f"gap moves the ratio by {yardstick.weight:.2g}. Its features: "
            f"{'; '.join(f'{feature.name} {feature.seen}' for feature in features)}."
        )
    features = (feature_seen(name, everywhere, DIVING) for name in names)
    return Brief(_BACKGROUND, fitness, FUNCTION, tuple(features), _OUTPUTS)


def feature_seen(name: str, surveys: Sequence[Ranges], signature: Signature) -> Feature:
    code, meaning = signature.features[name]
    seen = [survey[name] for survey in surveys if name in survey] or [[0.0, 1.0, 1.0, 0.0]]
    lows, highs, sizes, _ = zip(*seen, strict=True)
    low, high = (0.0, 1.0) if name == "candsfrac" else (min(lows), max(highs))
    low, high = round(low, 9) + 0.0, round(high, 9) + 0.0  # The LP's noise has no sign.
    facts = name in _SIGNED, low, high, median(sizes), name not in signature.standard
    return Feature(name, _KINDS[code], meaning, *facts)
