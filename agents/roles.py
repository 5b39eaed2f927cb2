"""The built-in roles: the paper's three operators, and our own."""

import re

from pydantic import Field

from agents.program import Program
from agents.role import Rejected, Role, RoleContext

# Some models take no temperature or seed, so variety has to come from the prompt.
_STYLES = (
    "a short weighted sum",
    "a product or ratio",
    "a few cases, told apart by if statements",
    "one main criterion with a small tie-breaker",
    "a smooth non-linear formula",
)
_CHANGES = (
    "retune its constants",
    "bring in a feature that it ignores",
    "remove what seems to do least",
    "change the shape of one term",
    "rethink how it decides its last return value",
)
_WHOLE_CHANGES = ("retune its constants", "replace its weakest part", "add a step that refines it")


class Generator(Role):
    """Writes a program from nothing."""

    async def propose(self, context: RoleContext) -> Program:
        if not (features := context.brief.features):
            return await context.write("Try an approach that differs from the program above.")
        varying = [f.name for f in features if f.low != f.high] or [f.name for f in features]
        suggested = " and ".join(context.rng.sample(varying, min(2, len(varying))))
        return await context.write(
            f"Invent a new function. Make it {context.rng.choice(_STYLES)}, think about what "
            f"{suggested} can contribute, and use any other feature that helps."
        )


class Crossover(Role):
    """Recombines parents drawn by fitness."""

    parents: int = Field(default=2, ge=2, le=16)

    async def propose(self, context: RoleContext) -> Program:
        parents = context.parents(self.parents)
        if len(parents) < 2:
            return await Mutation().propose(context)
        return await context.write(
            "Work out what makes each program above good, then write one new function that "
            "combines those strengths and should reach a lower fitness than any of them. "
            "Do not copy one of them, and do not just add their results together.",
            show=parents,
        )


class Reflect(Role):
    """Has the model explain why one parent beats another, then write from that lesson."""

    @property
    def calls(self) -> int:
        return 2

    async def propose(self, context: RoleContext) -> Program:
        parents = sorted(context.parents(2), key=lambda parent: parent.fitness or 0.0)
        if len(parents) < 2:
            return await Mutation().propose(context)
        lesson = await context.think(
            "In at most 100 words: why does program 1 do better than program 2, and what should "
            "the next function try?",
            show=parents,
        )
        context.remember(lesson)
        return await context.write(
            f"An analysis of these programs says:\n\n{lesson}\n\n"
            "Use it to write a new function that should reach a lower fitness than both.",
            show=parents,
        )


class Critic(Role):
    """Has the model judge the draft beside some members, and drops it if it is not promising."""

    parents: int = Field(default=2, ge=0, le=16)

    async def propose(self, context: RoleContext) -> Program | None:
        if not context.draft:
            return None
        answer = await context.think(
            "Program 1 is new, and scoring it is costly. Is it faulty, plainly weak, or in effect "
            "the same as another program above? Give a short reason, then end with one line: "
            "VERDICT: KEEP or VERDICT: DROP.",
            show=[context.draft, *context.parents(self.parents)],
        )
        verdicts = re.findall(r"verdict\W*(keep|drop)", answer.lower())
        if verdicts[-1:] == ["drop"]:
            raise Rejected(answer)
        return context.draft


class _Unasking(Role):
    @property
    def calls(self) -> int:
        return 0


class Initial(_Unasking):
    """Proposes the program that a custom task starts from. Asks no model."""

    async def propose(self, context: RoleContext) -> Program | None:
        return context.brief.initial


class Given(_Unasking):
    """Proposes programs written in the graph, one for each offspring. Asks no model."""

    programs: list[str] = Field(min_length=1)

    async def propose(self, context: RoleContext) -> Program:
        code = self.programs[context.place % len(self.programs)]
        return Program(code, "A starting point from the graph file.")


class Champion(_Unasking):
    """Passes on the best program so far, for the next node to work on. Asks no model."""

    async def propose(self, context: RoleContext) -> Program | None:
        return context.champion()


class Mutation(Role):
    """Varies the chain's draft or, if there is none, a parent drawn by fitness."""

    async def propose(self, context: RoleContext) -> Program:
        originals = [context.draft] if context.draft else context.parents(1)
        if not originals:
            return await Generator().propose(context)
        changes = _CHANGES if len(context.brief.outputs) > 1 else _CHANGES[:-1]
        change = context.rng.choice(changes if context.brief.features else _WHOLE_CHANGES)
        return await context.write(
            "Write a variant of the program above that keeps its main idea, behaves differently "
            f"and should reach a lower fitness. This time, {change}.",
            show=originals,
        )


class Repair(Role):
    """Shows the model what went wrong. Ends the chain once its tries are used."""

    tries: int = Field(default=1, ge=1, le=10)

    async def propose(self, context: RoleContext) -> Program | None:
        if context.visit > self.tries or not context.error:
            return None
        again = "Write the whole function again without that fault"
        task = "Mend that fault" if context.brief.initial else again
        return await context.write(
            f"The last attempt failed: {context.error}\n\n{task}, and keep its idea.",
            show=[context.draft] if context.draft else [],
        )
