"""The four parts of every prompt: background, features, format and task."""

from collections.abc import Sequence

from agents.program import Brief, Feature, Program

_FORMAT = """\
# Format

Reply with one to three sentences that state the idea, then one Python code block, like this:

Description: ...

```python
{signature}
    ...
    return {returned}
```

Keep that name and all the parameters, in that order. The function returns:

{outputs}

It must be a pure function. Use arithmetic, comparisons, if, loops, helper functions, the `math` \
module and simple built-ins such as abs, min, max and round. There is no other import, no method \
call, no randomness, no printing and no memory between calls. It must never raise or return NaN, \
so guard every division, root and logarithm: any number may be 0 on another instance."""


def system_prompt(brief: Brief) -> str:
    """The same for a whole run, so that providers can cache it."""
    features = "\n".join(map(_feature_line, brief.features))
    answer = _FORMAT.format(
        signature=brief.signature,
        returned=", ".join(output.name for output in brief.outputs),
        outputs="\n".join(f"- {o.name} ({o.kind.__name__}): {o.meaning}" for o in brief.outputs),
    )
    return "\n\n".join(
        [f"# Background\n\n{brief.background} {brief.fitness}", f"# Features\n\n{features}", answer]
    )


def task_prompt(task: str, programs: Sequence[Program]) -> str:
    shown = []
    for number, program in enumerate(programs, 1):
        fitness = "" if program.fitness is None else f" (fitness {program.fitness:.3f})"
        shown.append(f"# Program {number}{fitness}\n\n{as_reply(program)}")
    return "\n\n".join([*shown, f"# Task\n\n{task}"])


def as_reply(program: Program) -> str:
    """A program in the format that models are asked for."""
    return f"Description: {program.description}\n\n```python\n{program.code.strip()}\n```"


def _feature_line(feature: Feature) -> str:
    low, high = (feature.kind(x) for x in (feature.low, feature.high))
    if feature.kind is bool:
        seen = f"always {low}" if low == high else "both values"
    else:
        seen = f"always {low:.3g}" if low == high else f"from {low:.3g} to {high:.3g}"
    return f"- {feature.name} ({feature.kind.__name__}): {feature.meaning}. Seen so far: {seen}."
