"""The four parts of every prompt: background, features, format and task."""

import re
from collections.abc import Sequence

from agents.program import Brief, Feature, Program

_FORMAT = """\
# Format

Reply with one to three sentences that state the idea, for a reader who sees no other program, \
then one Python code block, like this:

Description: ...

```python
{signature}
    ...
    return {returned}
```

Keep that name. {parameters} The function returns:

{outputs}

It must be a pure function. Use arithmetic, comparisons, if, loops, helper functions, the `math` \
module and simple built-ins such as abs, min, max and round. There is no other import, no method \
call, no randomness, no printing and no memory between calls. It must never raise or return NaN, \
so guard every division, root and logarithm: any number may be 0 on another instance."""
_ALL_PARAMETERS = "Keep all the parameters, in that order."
_CHOSEN_PARAMETERS = (
    "Features are passed by name: list as parameters those that you use, extra ones included, "
    "and nothing else. Each extra feature costs time."
)
_WHOLE_FORMAT = """\
# Format

Reply with "Description:" and one to three sentences that state the idea, then {how}

If the program has EVOLVE-BLOCK-START and EVOLVE-BLOCK-END lines, change only what lies between \
them. Where the task speaks of a function, it means this program."""
_FILE = "the whole program in one code block."
_EDITS = """\
your changes to program 1, as edits of this form. Each SEARCH quotes whole lines, and enough of \
them to fit one place only.

<<<<<<< SEARCH
the lines as they are
=======
the lines as they should be
>>>>>>> REPLACE"""


def system_prompt(brief: Brief) -> str:
    """The same for a whole run, so that providers can cache it."""
    background = f"# Background\n\n{brief.background} {brief.fitness}"
    if brief.initial:
        return f"{background}\n\n{_WHOLE_FORMAT.format(how=_EDITS if brief.edits else _FILE)}"
    features = "\n".join(_feature_line(f) for f in brief.features if not f.optional)
    if extra := "\n".join(_feature_line(f) for f in brief.features if f.optional):
        features += f"\n\nExtra features:\n\n{extra}"
    answer = _FORMAT.format(
        signature=brief.signature,
        parameters=_CHOSEN_PARAMETERS if extra else _ALL_PARAMETERS,
        returned=", ".join(output.name for output in brief.outputs),
        outputs="\n".join(f"- {o.name} ({o.kind.__name__}): {o.meaning}" for o in brief.outputs),
    )
    return "\n\n".join([background, f"# Features\n\n{features}", answer])


def task_prompt(task: str, programs: Sequence[Program], evidence: str, language: str) -> str:
    shown = []
    for number, program in enumerate(programs, 1):
        fitness = "" if program.fitness is None else f" (fitness {program.fitness:.3f})"
        shown.append(f"# Program {number}{fitness}\n\n{as_reply(program, language)}")
    shown += [f"# Evidence\n\n{evidence}"] if evidence else []
    return "\n\n".join([*shown, f"# Task\n\n{task}"])


def evidence_on(programs: Sequence[Program], setbacks: Sequence[str]) -> str:
    """How each program behaves, how the first two differ, and what has failed lately."""
    lines = [f"- Program {n}: {p.behaviour}" for n, p in enumerate(programs, 1) if p.behaviour]
    if len(programs) > 1 and len(programs[0].results) == len(programs[1].results) > 1:
        pairs = list(zip(programs[0].results, programs[1].results, strict=True))
        lines.append(
            f"- Of {len(pairs)} instances, program 1 is better on {sum(a < b for a, b in pairs)} "
            f"and program 2 on {sum(b < a for a, b in pairs)}."
        )
    return "\n".join([*lines, *(f"- Tried lately, without success: {s}" for s in setbacks)])


def as_reply(program: Program, language: str = "python") -> str:
    """A program in the format that models are asked for."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"(?m)^`+", program.code))])
    return (
        f"Description: {program.description}\n\n{fence}{language}\n{program.code.strip()}\n{fence}"
    )


def _feature_line(feature: Feature) -> str:
    kind = feature.kind.__name__
    return f"- {feature.name} ({kind}): {feature.meaning}. Seen so far: {feature.seen}."
