"""Answers any role's request by the number of programs that it shows."""

from random import Random

from agents.offline.formula import Formula
from agents.offline.grammar import Grammar
from agents.offline.numbers import nudged
from agents.offline.operators import cross, invent, mutate
from agents.prompts import as_reply
from agents.providers.base import Provider, Reply, Request


class Offline(Provider):
    """None: invent a formula. One: mutate it. More: cross them. A whole program: vary numbers."""

    is_llm = False

    @property
    def label(self) -> str:
        return "offline genetic programming, not an LLM"

    async def complete(self, request: Request) -> Reply:
        if initial := request.brief.initial:
            varied = nudged(next(iter(request.programs), initial), Random(request.seed))
            return Reply(as_reply(varied))
        grammar = Grammar(request.brief, Random(request.seed))
        parsed = (Formula.parse(program.code, request.brief) for program in request.programs)
        match [formula for formula in parsed if formula]:
            case []:
                formula = invent(grammar)
            case [original]:
                formula = mutate(original, grammar)
            case parents:
                formula = cross(parents, grammar)
        return Reply(as_reply(formula.as_program(request.brief)))
