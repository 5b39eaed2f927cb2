"""The role `prompt`, which is written in the graph file."""

from functools import cache
from typing import Self

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment
from pydantic import Field, model_validator

from agents.program import Program
from agents.role import Role, RoleContext

_VARIABLES = {"programs", "features", "error", "notes", "pick"}
_JINJA = SandboxedEnvironment(undefined=StrictUndefined)
del _JINJA.filters["random"]  # It is not seeded; `pick` is.


class Prompt(Role):
    """Shows the chain's draft, if any, and `parents` more programs. Both texts are Jinja."""

    write: str = Field(min_length=1)
    think: str | None = None
    """A question to ask first. Its answer is `thought` in `write`, and a note from then on."""
    parents: int = Field(default=0, ge=0, le=16)

    @property
    def calls(self) -> int:
        return 1 + bool(self.think)

    @model_validator(mode="after")
    def _known_variables(self) -> Self:
        for text, more in ((self.think or "", []), (self.write, ["thought"] * bool(self.think))):
            try:
                used = meta.find_undeclared_variables(_JINJA.parse(text))
            except TemplateSyntaxError as error:
                raise ValueError(f"line {error.lineno} of a template: {error.message}") from None
            if odd := used - (known := _VARIABLES.union(more)):
                raise ValueError(f"a template uses {min(odd)}; it has {', '.join(sorted(known))}")
        return self

    async def propose(self, context: RoleContext) -> Program:
        drawn = sorted(context.parents(self.parents), key=lambda parent: parent.fitness or 0.0)
        programs = [*filter(None, [context.draft]), *drawn]
        variables = {
            "programs": programs,
            "features": [feature.name for feature in context.brief.features],
            "error": context.error or "",
            "notes": context.notes,
            "pick": context.rng.choice,
        }
        if self.think:
            question = _template(self.think).render(variables)
            variables["thought"] = thought = await context.think(question, programs)
            context.remember(thought)
        return await context.write(_template(self.write).render(variables), programs)


@cache
def _template(text: str) -> Template:
    return _JINJA.from_string(text)
