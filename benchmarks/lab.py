"""Runs and evaluations for the benchmarks. Each is kept in a folder, and is not made twice."""

import hashlib
import json
import math
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev

from engine.scoring.catalogue import PREFIXES, named_scorer
from engine.scoring.gaps import Reference
from engine.scoring.instances import find_files, read_optima
from engine.scoring.jobs import LP_COMMENT_PATTERN
from solver_adapters.generators import write_instance
from solver_adapters.settings import DEFAULT_LP_SETTINGS

CONFIGS = Path(__file__).parents[1] / "configs"
_MAXIMISED = ("cauctions", "indset")


def engine(*arguments):
    command = [sys.executable, "-m", "engine", *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def mean_and_error(values):
    if len(values) < 2:
        return f"{values[0]:.2f}" if values else "-"
    return f"{fmean(values):.2f} ({stdev(values) / math.sqrt(len(values)):.2f})"


@dataclass(frozen=True)
class Result:
    """One scorer on one folder: a row of `engine eval` for each instance."""

    rows: list[dict]

    @property
    def gaps(self):
        return [row["gap"] for row in self.rows if row["gap"] is not None]

    @property
    def cell(self):
        """The mean gap of the instances with a solution, and their count unless that is all."""
        solved = f", {len(self.gaps)}/{len(self.rows)}" * (len(self.gaps) < len(self.rows))
        return mean_and_error(self.gaps) + solved

    @property
    def milliseconds(self):
        return f"{1000 * fmean(row['seconds'] for row in self.rows):,.0f}"


def together(results):
    """As a set: the best solution on each instance, in the time of all."""
    return Result(
        [
            min(rows, key=lambda row: math.inf if row["gap"] is None else row["gap"])
            | {"seconds": sum(row["seconds"] for row in rows)}
            for rows in zip(*(result.rows for result in results), strict=True)
        ]
    )


class Lab:
    def __init__(self, work, data):
        self.work, self.data = work, data
        (work / "dives").mkdir(parents=True, exist_ok=True)

    def run(self, name, graph, *overrides):
        """The run's folder."""
        recipe = repr(((CONFIGS / graph).read_text(), overrides)).encode()
        folder = self.work / f"{name}-{hashlib.sha256(recipe).hexdigest()[:8]}"
        if not (folder / "summary.json").exists():
            resumed, began = folder.exists(), time.monotonic()
            engine("run", CONFIGS / graph, "--out", folder, *(f"--set={o}" for o in overrides))
            if not resumed:
                (folder / "seconds").write_text(f"{time.monotonic() - began:.0f}")
        return folder

    def on_test_set(self, scorers, folder, lp=None):
        """Gaps against the known optima, on a folder of the data."""
        files = find_files(str(self.data / folder))
        results = self._evaluate(scorers, files, lp)
        optima = read_optima(self.data / "optima.solu")
        return _with_gaps(results, optima, folder.endswith(_MAXIMISED))

    def on_generated(self, scorers, family, count, lp=None):
        """Gaps against the best solution that any of the scorers finds."""
        files = [write_instance(family, "test", n, self.work / "instances") for n in range(count)]
        results, found = self._evaluate(scorers, files, lp), defaultdict(list)
        for row in (row for rows in results.values() for row in rows):
            found[row["instance"]] += [row["objective"]] * (row["objective"] is not None)
        maximise = family.startswith(_MAXIMISED)
        best = {name: (max if maximise else min)(v, default=0) for name, v in found.items()}
        return _with_gaps(results, best, maximise)

    def _evaluate(self, scorers, files, lp):
        """A scorer that names no LP settings gets `lp`. Those alike share one command."""
        kept, missing = {}, defaultdict(list)
        for scorer in dict.fromkeys(scorers):
            source = source_of(scorer)
            settings = lp_of(scorer) or lp or DEFAULT_LP_SETTINGS
            key = repr((source or scorer, settings, [file.name for file in files]))
            kept[scorer] = self.work / "dives" / hashlib.sha256(key.encode()).hexdigest()[:24]
            missing[settings] += [scorer] * (not kept[scorer].exists())
        for settings, group in missing.items():
            if group:
                options = [word for scorer in group for word in ("--scorer", scorer)]
                rows = engine("eval", *files, "--lp", settings, *options)["results"]
                for scorer in group:
                    own = [row for row in rows if row["scorer"] == str(scorer)]
                    kept[scorer].write_text(json.dumps(own))
        return {scorer: json.loads(path.read_text()) for scorer, path in kept.items()}


def source_of(scorer):
    named = str(scorer).startswith(PREFIXES)
    return named_scorer(scorer).source if named else Path(scorer).read_text(encoding="utf-8")


def lp_of(scorer):
    match = LP_COMMENT_PATTERN.search(source_of(scorer) or "")
    return match and match[1]


def _with_gaps(results, references, maximise):
    def gap(row):
        reference = Reference(references[row["instance"]], maximise)
        return None if row["objective"] is None else reference.gap(row["objective"])

    return {s: Result([row | {"gap": gap(row)} for row in rows]) for s, rows in results.items()}
