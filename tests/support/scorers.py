from engine.scoring.brief import diving_brief
from solver_adapters.dive import ALL_FEATURES, FEATURES

PARAMETERS = ", ".join(FEATURES)
_SURVEYS = {"all": [{name: [0.0, 3.0, 1.5, 1.0] for name in ALL_FEATURES}]}
BRIEF = diving_brief(list(FEATURES), _SURVEYS, {}, {})
RICH_BRIEF = diving_brief(list(ALL_FEATURES), _SURVEYS, {}, {})


def scorer(returned="candsfrac, True", before=""):
    """The source of a diving scorer."""
    lines = "".join(f"    {line}\n" for line in before.splitlines())
    return f"def myheurdiving({PARAMETERS}):\n{lines}    return {returned}\n"


def function_of(source, name="myheurdiving"):
    namespace = {}
    exec(source, namespace)
    return namespace[name]
