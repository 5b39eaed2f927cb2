from engine.scoring.brief import diving_brief
from engine.scoring.jobs import Root
from solver_adapters.dive import FEATURES

PARAMETERS = ", ".join(FEATURES)
BRIEF = diving_brief([Root(False, 0.0, {name: [0.0, 3.0, 1.5] for name in FEATURES})])


def scorer(returned="candsfrac, True", before=""):
    """The source of a diving scorer."""
    lines = "".join(f"    {line}\n" for line in before.splitlines())
    return f"def myheurdiving({PARAMETERS}):\n{lines}    return {returned}\n"


def function_of(source):
    namespace = {}
    exec(source, namespace)
    return namespace["myheurdiving"]
