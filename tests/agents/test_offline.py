import asyncio
import math
from random import Random

from agents.offline.formula import Formula
from agents.offline.provider import Offline
from agents.program import Program
from agents.providers.base import LLMSettings, Request
from agents.replies import parse_reply
from engine.scoring.signature import DIVING
from sandbox.gate import purify
from tests.support.scorers import BRIEF, RICH_BRIEF, function_of, scorer


def offspring(seed, *parents):
    reply = asyncio.run(Offline(LLMSettings()).complete(Request("", "", BRIEF, parents, seed)))
    return parse_reply(reply.text, BRIEF)


def terms(program):
    return {term.text(1) for term in Formula.parse(program.code, BRIEF).terms}


def test_the_seed_alone_decides():
    assert offspring(1) == offspring(1)
    assert len({offspring(seed).code for seed in range(50)}) > 45


def test_a_long_lineage_stays_pure_short_and_defined_everywhere():
    rng = Random(0)
    population = [offspring(seed) for seed in range(4)]
    for seed in range(400):
        child = offspring(seed, *rng.sample(population, rng.choice((1, 2))))
        population[seed % 4] = child
        function = function_of(purify(child.code, BRIEF.function, len(BRIEF.features)))
        assert len(child.code.splitlines()) <= 10
        for value in (0, 1, 1e6, -1e6):
            row = [f.kind(value if f.signed else abs(value)) for f in BRIEF.features]
            assert math.isfinite(function(*row)[0])


def test_crossover_draws_on_both_parents_and_nothing_else():
    one, other = Program(scorer("obj + nNonz, True")), Program(scorer("candsol - objnorm, False"))
    children = [terms(offspring(seed, one, other)) for seed in range(20)]
    assert all(child <= terms(one) | terms(other) for child in children)
    assert any(child & terms(one) and child & terms(other) for child in children)


def test_a_mutant_differs_and_resembles_its_parent():
    parent = Program(scorer("2.0 * obj + 3.0 * nNonz - 4.0 * candsol, True"))
    normal = Formula.parse(parent.code, BRIEF).as_program(BRIEF).code
    for seed in range(30):
        mutant = offspring(seed, parent)
        assert mutant.code != normal
        assert len(terms(mutant) & terms(parent)) >= 2


def test_code_of_another_shape_is_not_run_or_copied():
    parent = Program(scorer(before="while True: pass"))
    assert offspring(3, parent) == offspring(3)


def test_with_extra_features_on_offer_a_formula_asks_only_for_what_it_uses():
    asked = set()
    for seed in range(60):
        reply = asyncio.run(Offline(LLMSettings()).complete(Request("", "", RICH_BRIEF, (), seed)))
        code = DIVING.pure(parse_reply(reply.text, RICH_BRIEF).code)
        (features,) = DIVING.members(code).values()
        assert all(code.count(feature) > 1 for feature in features)
        asked.update(features)
    assert asked == {feature.name for feature in RICH_BRIEF.features}
