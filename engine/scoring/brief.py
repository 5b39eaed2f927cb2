"""What roles are told about diving. It draws on the training instances alone."""

from collections.abc import Sequence
from statistics import median

from agents.program import Brief, Feature, Output
from engine.scoring.gaps import NO_SOLUTION_GAP
from engine.scoring.jobs import FUNCTION, Root
from solver_adapters.dive import FEATURES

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
_OUTPUTS = (
    Output("score", float, "the variable with the highest score is rounded next"),
    Output("roundup", bool, "True to round that variable up, False to round it down"),
)
_KINDS = {"?": bool, "i": int, "d": float}
_SIGNED = {"candsol", "obj", "rootsolval"}


def diving_brief(roots: Sequence[Root]) -> Brief:
    features = []
    for name, (code, meaning) in FEATURES.items():
        seen = [root.ranges[name] for root in roots if root.ranges] or [[0.0, 1.0, 1.0]]
        lows, highs, sizes = zip(*seen, strict=True)
        # These two follow the LP during a dive, even if all their root values are alike.
        low, high = (0.0, 1.0) if name == "candsfrac" else (min(lows), max(highs))
        if name == "candsol":
            low, high = low // 1, high // 1 + 1
        signed = name in _SIGNED
        features.append(Feature(name, _KINDS[code], meaning, signed, low, high, median(sizes)))
    return Brief(_BACKGROUND, _FITNESS, FUNCTION, tuple(features), _OUTPUTS)
