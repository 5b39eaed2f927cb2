from dataclasses import replace

from engine import (
    Candidate,
    ChainContext,
    ChainStep,
    Evaluation,
    PopulationStep,
    Program,
    Role,
    RoleContext,
    StepContext,
)


class Underdog(Role):
    """Gives the weaker of two parents another chance."""

    async def propose(self, context: RoleContext) -> Program:
        weaker = sorted(context.parents(2), key=lambda parent: parent.fitness)[-1:]
        return await context.write("Find what holds this back, and mend it.", show=weaker)


class Brief(ChainStep):
    """Evaluates, and charges for the length of the code."""

    price: float = 0.001

    async def judge(self, draft: Program, context: ChainContext) -> tuple[Program, Evaluation]:
        program = context.task.admit(draft)
        evaluation = await context.task.score(program.code)
        if not evaluation.valid:
            return program, evaluation
        charge = self.price * len(program.code)
        return program, replace(evaluation, score=evaluation.fitness + charge)


class Young(PopulationStep):
    """The fittest survives, and the youngest."""

    size: int = 4

    async def select(self, context: StepContext) -> list[Candidate]:
        entrants = sorted([*context.population, *context.offspring], key=lambda c: c.fitness)
        return entrants[:1] + sorted(entrants[1:], key=lambda c: -c.id)[: self.size - 1]
