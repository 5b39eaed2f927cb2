"""Regenerate LLM4Solver's tables, and ours beside them. It resumes where it was stopped.

    python benchmarks/tables.py DATA [TABLE ...] [--work DIR] [--scale S] [--provider SETTINGS]...

DATA holds `optima.solu`, `gasse/FAMILY/`, `paper20/`, and `realworld/bnn_*` for Table 2.
A cell is the mean primal gap in percent, its standard error and, unless all have, how many
instances have a solution.
"""

import argparse
import json
import math
from pathlib import Path
from statistics import fmean, median

import branch_and_bound
from lab import Lab, lp_of, print_table, together

from engine.scoring.catalogue import SCIP_BASELINES
from solver_adapters.generators import write_instance

FAMILIES = ("setcover", "cauctions", "facilities", "indset")
ABLATED = FAMILIES[:2]
SCIP = list(SCIP_BASELINES)
PLAIN = [f"baseline:{name}" for name in ("constant-down", "constant-up", "random")]


class Tables:
    """A method for each table. A row maps each family to a scorer."""

    def __init__(self, arguments):
        self.lab = Lab(arguments.work, arguments.data)
        self.arguments = arguments

    def table_1(self):
        rows = {"Single-objective": self.single, **_named(SCIP + PLAIN)}
        self.show("Table 1: one dive", rows)

    def table_2(self):
        header = ("", "Primal-dual integral", "Seconds", "With a solution", "Optimal", "Wins")
        folder, family = self.lab.work / "instances", "loadbalance-small"
        generated = [write_instance(family, "tree", number, folder) for number in range(7)]
        networks = sorted(self.lab.data.glob("realworld/bnn_*"))
        for title, validation, test in (
            (family, generated[:2], generated[2:]),
            ("network verification", networks[:1], networks[1:]),
        ):
            problem = "shipped:general", validation, test, self.arguments.seconds
            print_table(
                f"Table 2: {title}", header, branch_and_bound.compare(self.lab.work, *problem)
            )

    def table_3(self):
        rows = {"Multi-objective": lambda _: self.multi("multi-objective") / "best.py"}
        rows |= {f"Trained on {f}": lambda _, f=f: self.single(f) for f in FAMILIES}
        self.show("Table 3: across families", rows)

    def table_4(self):
        ours = ["shipped:general", "shipped:general-set"]
        results = self.lab.on_test_set(SCIP + ours, "paper20", lp_of(ours[0]))
        best = together([results[name] for name in (*SCIP, ours[0])]).rows
        rows = []
        for name, result in results.items():
            pairs = [(r["gap"], b["gap"]) for r, b in zip(result.rows, best, strict=True)]
            wins = sum(a is not None and (b is None or a <= b + 1e-4) for a, b in pairs)
            found = len(result.gaps)
            rows.append(
                (name, result.cell, f"{median(result.gaps or [math.nan]):.2f}", found, wins)
            )
        header = ("", "Gap", "Median gap", "With a solution", "Wins among single dives, with ties")
        print_table("Table 4: MIPLIB", header, rows)

    def table_5(self):
        graphs = ("no-evolution", "no-crossover", "no-mutation", "single-objective")
        rows = {graph: lambda f, graph=graph: self.single(f, graph) for graph in graphs}
        self.show("Table 5: ablations", rows, ABLATED)

    def table_6(self):
        rows = {"offline": self.single}
        for number, llm in enumerate(self.arguments.provider):
            rows[llm] = lambda f, n=number, llm=llm: self.variant(f, f"llm{n}", f"llm={llm}")
        self.show("Table 6: providers", rows, ABLATED)

    def table_7(self):
        wide = "nodes.seed.count=20", "nodes.breed.count=20", "nodes.survive.size=20"
        rows = {
            "10 generations of 10": self.single,
            "20 generations of 10": lambda f: self.variant(f, "long", "budget.candidates=210"),
            "10 generations of 20": lambda f: self.variant(
                f, "wide", "budget.candidates=220", *wide
            ),
        }
        self.show("Table 7: hyperparameters", rows, ABLATED)

    def table_11(self):
        columns = []
        for family in FAMILIES:
            ours = [
                f"shipped:{name}{kind}" for name in (family, "general") for kind in ("", "-set")
            ]
            count = self.scaled(10 if family == "facilities" else 40)
            scorers, lp = [*ours[:3], *SCIP], lp_of(ours[0])
            results = self.lab.on_generated(scorers, f"{family}-hard", count, lp)
            columns.append([*results.values(), together([results[name] for name in SCIP])])
        names = ["shipped:FAMILY", "shipped:FAMILY-set", "shipped:general", *SCIP, "scip:all"]
        rows = [(name, *(r.cell for r in row)) for name, *row in zip(names, *columns, strict=True)]
        print_table("Table 11: hard sizes, against the best of these", ("", *FAMILIES), rows)

    def table_12(self):
        graphs = ("multi-objective", "average-ratio")
        rows = {graph: lambda _, graph=graph: self.multi(graph) / "best.py" for graph in graphs}
        self.show("Table 12: the ratio as the one objective", rows)

    def table_13(self):
        def specialist(family):
            folder = self.multi("multi-objective")
            front = json.loads((folder / "summary.json").read_text())["pareto"]
            best = min(front, key=lambda member: member["train_gaps_by_family"][family])
            return folder / f"front/candidate-{best['id']}.py"

        rows = {"Single-objective": self.single, "From the Pareto front": specialist}
        self.show("Table 13: specialists", rows)

    def table_shipped(self):
        rows = {
            "shipped:FAMILY": lambda family: f"shipped:{family}",
            "shipped:FAMILY-set": lambda family: f"shipped:{family}-set",
            **_named(["shipped:general", "shipped:general-set"]),
            **_named(["baseline:random-set", "baseline:random-up-set", *SCIP]),
        }
        results = self.measure(rows, FAMILIES)
        divers = [results.pop(name) for name in SCIP]
        by_family = list(zip(*divers, strict=True))
        results["SCIP's best diver"] = [min(column, key=_rank) for column in by_family]
        results["scip:all"] = [together(column) for column in by_family]
        _print_results("Shipped scorers", results, FAMILIES)

    def table_default(self):
        rows = []
        for family in FAMILIES:
            runs = [self.default(family, f"seed{seed}", f"seed={seed}") for seed in range(3)]
            results = self.lab.on_test_set([run / "best.py" for run in runs], f"gasse/{family}")
            gaps = [fmean(result.gaps or [math.nan]) for result in results.values()]
            seconds = [int(f.read_text()) for run in runs for f in run.glob("seconds")]
            cells = "; ".join(result.cell for result in results.values())
            rows.append((family, cells, f"{median(gaps):.2f}", median(seconds or [math.nan])))
        print_table("Default runs", ("", "Seeds 0, 1, 2", "Median gap", "Median seconds"), rows)

    def default(self, family, tag, *overrides):
        task = [f"task.instances=generate:{family}"]
        if family == "facilities":  # As in the paper: its dives are slow, and its gaps vary little.
            task.append("task.split={train: 12, validation: 16, test: 4, tuning: 40}")
        return self.lab.run(f"default-{family}-{tag}", "default.yaml", *task, *overrides)

    def single(self, family, graph="single-objective"):
        return self.variant(family, "paper", graph=graph)

    def variant(self, family, tag, *overrides, graph="single-objective"):
        task = f"task.instances=generate:{family}", f"task.split={self.split(family, 1)}"
        name = f"{graph}-{family}-{tag}"
        return self.lab.run(name, f"paper/{graph}.yaml", *task, *overrides) / "best.py"

    def multi(self, graph):
        splits = (f"task.families.{f}.split={self.split(f, 0.5)}" for f in FAMILIES)
        return self.lab.run(graph, f"paper/{graph}.yaml", *splits)

    def split(self, family, share):
        """The run's own test split is of no use here: the data folder is the test set."""
        count = self.scaled(share * (10 if family == "facilities" else 50))
        return f"{{train: {count}, validation: {count}, test: 1}}"

    def scaled(self, count):
        return math.ceil(count * self.arguments.scale)

    def measure(self, rows, families):
        """Baselines get the LP settings of the first row, whose scorer chose them."""
        columns = []
        for family in families:
            scorers = [scorer(family) for scorer in rows.values()]
            results = self.lab.on_test_set(scorers, f"gasse/{family}", lp_of(scorers[0]))
            columns.append([results[scorer] for scorer in scorers])
        return dict(zip(rows, zip(*columns, strict=True), strict=True))

    def show(self, title, rows, families=FAMILIES):
        _print_results(title, self.measure(rows, families), families)


def _print_results(title, results, families):
    rows = [(n, *(f"{r.cell}; {r.milliseconds} ms" for r in row)) for n, row in results.items()]
    print_table(title, ("", *families), rows)


def _named(names):
    return {name: lambda _, name=name: name for name in names}


def _rank(result):
    return -len(result.gaps), fmean(result.gaps or [0])


def main():
    known = [name.removeprefix("table_") for name in vars(Tables) if name.startswith("table_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=known, help=f"of: {' '.join(known)}")
    parser.add_argument("--work", type=Path, default=Path("runs/tables"))
    parser.add_argument("--scale", type=float, default=0.2, help="share of the paper's instances")
    parser.add_argument("--seconds", type=float, default=10, help="limit of a solve in Table 2")
    parser.add_argument(
        "--provider", action="append", default=[], help="as in '{provider: openai, model: NAME}'"
    )
    arguments = parser.parse_args()
    if odd := set(arguments.tables) - set(known):
        parser.error(f"there is no table {min(odd)}")
    tables = Tables(arguments)
    for name in arguments.tables:
        getattr(tables, f"table_{name}")()


if __name__ == "__main__":
    main()
