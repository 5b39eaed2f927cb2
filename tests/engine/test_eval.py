import gzip

import pytest
from pyscipopt import Model

from engine.scoring.catalogue import named_scorer
from engine.scoring.signature import DIVING
from solver_adapters.settings import SCIP_DIVERS
from tests.support.scorers import scorer


def knapsack(sense, offset=0.0, path=None):
    """General integers, a continuous variable and an offset. Returns the optimum."""
    model, sign = Model(), 1 if sense == "maximize" else -1
    model.hideOutput()
    x = [model.addVar(f"x{j}", "I", ub=7) for j in range(12)] + [model.addVar("y", ub=0.5)]
    for i in range(5):
        model.addCons(sum((7 + (i + 3) * (j + 2) ** 2 % 23) * v for j, v in enumerate(x)) <= 301)
    model.setObjective(sign * sum((11 + 5 * j % 7) * v for j, v in enumerate(x)) + offset, sense)
    if path:
        model.writeProblem(str(path), verbose=False)
    model.optimize()
    return model.getObjVal()


def evaluate(engine, *arguments, source=None, code=0):
    (engine.folder / "s.py").write_text(source or scorer())
    common = ["--scorer", "s.py", "--sandbox", "process", "--json"]
    return engine("eval", *arguments, *common, code=code).get("results")


def test_ordinary_milps_in_every_format(engine):
    optima, files = {}, {}
    for sense in ("minimize", "maximize"):
        for suffix in ("lp", "mps"):
            for offset in (1000.5, -knapsack(sense)):
                name = f"{sense}-{suffix}-{offset:.0f}"
                files[name] = engine.folder / f"{name}.{suffix}"
                optima[name] = knapsack(sense, offset, files[name])
    first = next(iter(files.values()))
    first.with_suffix(".lp.gz").write_bytes(gzip.compress(first.read_bytes()))
    first.rename(engine.folder / "plain.lp")
    (engine.folder / "o.solu").write_text("".join(f"=opt= {n} {v}\n" for n, v in optima.items()))
    files[first.stem] = engine.folder / "plain.lp"

    rows = evaluate(engine, "m*imize-*", "--solu", "o.solu", "--solutions", "found")

    assert len(rows) == 8
    for row in rows:
        name, optimum = row["instance"], optima[row["instance"]]
        model = Model()
        model.hideOutput()
        model.readProblem(str(files[name]))
        solution = model.readSolFile(str(engine.folder / "found" / f"{name}.sol"))
        assert (row["status"], model.checkSol(solution, original=True)) == ("solved", True)
        assert row["path"], "presolving left nothing to dive on"
        assert model.getSolObjVal(solution) == pytest.approx(row["objective"])
        distance = abs(row["objective"] - optimum)
        assert row["gap"] == pytest.approx(100 * distance / (round(abs(optimum), 6) or 1))


def test_instances_with_nothing_to_dive_on(engine):
    models = {
        "infeasible": "min\n x\nst\n 2 x = 1\ngeneral\n x\nend",
        "linear": "max\n x + y\nst\n 2 x + y <= 3\n x + 2 y <= 3\nend",
        "unbounded": "max\n x\nst\n x - y <= 1\ngeneral\n x\nend",
    }
    for name, text in models.items():
        (engine.folder / f"{name}.lp").write_text(text)
    infeasible, linear, unbounded = evaluate(engine, ".")
    assert (linear["status"], linear["objective"]) == ("solved", pytest.approx(2))
    assert "not asked" in linear["message"]
    for row in (infeasible, unbounded):
        assert (row["status"], row["objective"]) == ("no_solution", None)
        assert row["instance"] in row["message"]


def test_a_bad_file_among_good_ones_costs_only_its_own_row(engine, auctions):
    (engine.folder / "cut.lp.gz").write_bytes(b"\x1f")
    (engine.folder / "square.lp").write_text("max\n x\nst\n [ x * x ] <= 1\nend")
    good, cut, square = evaluate(engine, auctions / "auction0.lp", ".")
    assert [row["status"] for row in (good, cut, square)] == ["solved", "unusable", "unusable"]
    assert "square.lp: it has quadratic" in square["message"]


def test_scips_own_divers_run_and_differ(engine, auctions):
    divers = [word for name in SCIP_DIVERS for word in ("--scorer", f"scip:{name}")]
    rows = evaluate(engine, auctions, *divers)
    assert {row["status"] for row in rows} == {"solved"}
    objectives = {tuple(row["objective"] for row in rows[i : i + 6]) for i in range(0, 42, 6)}
    assert len(objectives) >= 6  # On auctions this small, two of them may agree.


def test_a_scorer_as_people_save_it_dives_the_same(engine, auctions):
    text = "# écrit à la main\ndef myheurdiving(a, b, é, *rest):\n\treturn é, True\n"
    (engine.folder / "my scorer.PY").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    saved, clean = evaluate(engine, auctions / "auction0.lp", "--scorer", "my scorer.PY")
    assert (saved["status"], saved["path"]) == ("solved", clean["path"])


def test_a_failing_scorer_is_a_row_and_its_words_stay_text(engine, auctions):
    (engine.folder / "s.py").write_text(scorer(before="raise ValueError('\\x1b[2J')"))
    text = engine("eval", auctions / "auction0.lp", "--scorer", "s.py", "--sandbox", "process")
    assert "ValueError: \\x1b[2J (line 2)" in text
    assert "\x1b" not in text + engine.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.lp"], "no such file"),
        (["~nobody-here/a.lp"], "no such file"),
        (["graph.yaml"], "must end in .lp"),
        (["bad.lp"], "bad.lp: not a valid .lp file"),
        (["bad.lp", "--scorer", "scip:farcas"], "did you mean 'scip:farkas'"),
        (["bad.lp", "--workers", "0"], "--workers"),
    ],
)
def test_wrong_input_exits_with_2(engine, arguments, message):
    (engine.folder / "bad.lp").write_text("min\n x\nst\n x >= oops\nend")
    evaluate(engine, *arguments, code=2)
    assert message in engine.stderr


def test_named_scorers_dive_and_a_set_is_at_least_its_first_member(engine, auctions):
    pairs = [("baseline:random", "baseline:random-set"), ("scip:farkas", "scip:all")]
    pairs += [("baseline:constant-down", "baseline:constant-up")]
    names = [word for pair in pairs for name in pair for word in ("--scorer", name)]
    rows = evaluate(engine, auctions, *names)
    assert {row["status"] for row in rows} == {"solved"}
    for one, many in pairs[:2]:
        alone, together = ([r["objective"] for r in rows if r["scorer"] == s] for s in (one, many))
        assert list(map(max, alone, together)) == together != alone


def test_a_sets_faulty_member_fails_the_set(engine, auctions):
    source = f"{scorer()}\ndef broken(depth):\n    return 1 / 0\nDIVERS = myheurdiving, broken"
    (row,) = evaluate(engine, auctions / "auction0.lp", source=source)
    assert (row["status"], row["objective"]) == ("error", None)


@pytest.mark.parametrize("name", ["setcover", "cauctions", "facilities", "indset", "general"])
def test_shipped_scorers_are_pure_say_where_they_come_from_and_dive(engine, auctions, name):
    names = f"shipped:{name}", f"shipped:{name}-set"
    for source, size in zip((named_scorer(n).source for n in names), (1, 8), strict=True):
        header, code = source.split("\n\n", 1)
        assert (DIVING.pure(code), len(DIVING.members(code))) == (code, size)
        assert all(word in header for word in ("Graph:", "Seed:", "Provider:"))
    rows = evaluate(engine, auctions / "auction0.lp", *(f"--scorer={n}" for n in names))
    assert {row["status"] for row in rows} == {"solved"}
