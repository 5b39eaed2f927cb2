"""The scorers that have a name: SCIP's divers, plain baselines, and those that we ship."""

from importlib.resources import files

from engine.errors import InputError, unknown
from engine.scoring.jobs import Scorer
from engine.scoring.signature import FUNCTION, MAX_SET, SET
from solver_adapters.dive import FEATURES
from solver_adapters.settings import SCIP_DIVERS

PREFIXES = ("scip:", "baseline:", "shipped:")
_SHIPPED = files("engine") / "assets/shipped"
# A scorer has no random source, so it scrambles the variable, the step and a seed.
_RANDOM = """\
def {name}(position, depth):
    draw = pow(position * 1000003 + depth * 7919 + {seed} * 104729 + 12345, 65537, 2147483647)
    return draw // 2, {roundup}
"""


def returning(returned: str) -> Scorer:
    return Scorer(f"def {FUNCTION}({', '.join(FEATURES)}):\n    return {returned}\n")


def _random(count: int, roundup: str) -> Scorer:
    names = [FUNCTION, *(f"diver{number}" for number in range(2, count + 1))]
    functions = [_RANDOM.format(name=n, seed=i, roundup=roundup) for i, n in enumerate(names)]
    return Scorer("\n".join([*functions, f"{SET} = ({', '.join(names)},)\n"]))


SCIP_BASELINES = {f"scip:{name}": Scorer(built_in=(name,)) for name in SCIP_DIVERS}
_BUILT_IN = {
    **SCIP_BASELINES,
    "scip:all": Scorer(built_in=tuple(SCIP_DIVERS)),
    "baseline:constant-down": returning("0, False"),
    "baseline:constant-up": returning("0, True"),
    "baseline:random": _random(1, "draw % 2"),
    "baseline:random-set": _random(MAX_SET, "draw % 2"),
    "baseline:random-up-set": _random(MAX_SET, "True"),
}


def named_scorer(name: str) -> Scorer:
    shipped = {f"shipped:{f.name[:-3]}": f for f in _SHIPPED.iterdir() if f.name.endswith(".py")}
    if name in shipped:
        return Scorer(shipped[name].read_text(encoding="utf-8"))
    if name not in _BUILT_IN:
        raise InputError(unknown("scorer", name, [*_BUILT_IN, *shipped]))
    return _BUILT_IN[name]
