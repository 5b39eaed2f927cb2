"""The search beside other solvers, and trained policies beside the untrained methods.

    python benchmarks/lns_search.py [--peers PYTHON] [--imitation IMITATION] [--work DIR]

Each of the first two options adds its comparison.
IMITATION is a folder with `FAMILY.safetensors`, trained with `--loss imitation` on the datasets of
the shipped policies. PYTHON has the packages highspy, ortools, localmip and balans.
Each search runs alone on one core, and is kept in DIR, so the same command resumes.
"""

import argparse
import json
import os
import subprocess
import threading
import time
from pathlib import Path
from statistics import fmean

from lab import engine, print_table
from lns_peer import IMPROVEMENT, PEERS

from engine.lns.metrics import Contest
from engine.lns.reading import read_problem
from engine.lns.record import Record
from engine.lns.solving import methods_named, started
from solver_adapters.generators import write_instance
from solver_adapters.lns.destroy import UNTRAINED
from solver_adapters.lns.search import Search
from solver_adapters.reading import read_model, read_text

MAXIMISED = {"mvc": False, "mis": True, "ca": True, "sc": False}
SMALL, CARRIED = 3, 2
SCREENING_SHARE = 1 / 6
"""Of the seconds, for choosing among the untrained methods on an instance that is not a test's."""


def peer_trace(python, peer, path, seconds):
    """Local-MIP holds lines back, some until it ends. So it may end, and its own times count."""
    command = [python, Path(__file__).with_name("lns_peer.py"), peer, path, str(seconds)]
    began, stamped = time.monotonic(), peer == "localmip"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        (timer := threading.Timer(seconds * (1 + stamped), process.kill)).start()
        matches = filter(None, map(IMPROVEMENT.search, process.stdout))
        heard = [(time.monotonic() - began, match) for match in matches]
        timer.cancel()
    assert process.returncode in (0, -9), f"{peer} failed on {path}"
    if stamped and heard:
        start = min(at - float(match["stamp"]) for at, match in heard)
        heard = [(start + float(match["stamp"]), match) for _, match in heard]
    return [(at, float(match["objective"])) for at, match in heard]


def trace_from_start(method, path, seconds):
    """The clock starts at the greedy solution, which is the same for every method."""
    problem, methods, record = read_problem(path), methods_named([method]), Record(0.0)
    with started(problem, record, time.monotonic() + seconds, 0) as bench:
        record.began, record.trace = time.monotonic(), [(0.0, record.best.objective)]
        Search(bench, methods).run(record.began + seconds)
    return record.trace


class Arena:
    def __init__(self, family, arguments):
        self.family, self.arguments = family, arguments
        self.policies = {}
        if arguments.imitation:
            imitation = str(arguments.imitation / f"{family}.safetensors")
            self.policies = {"contrastive": f"shipped:{family}", "imitation": imitation}

    def instance(self, family, series, number):
        source = write_instance(family, series, number, self.arguments.work)
        path = source.with_suffix("").with_suffix(".mps")
        if not path.exists():
            read_model(read_text(source), "lp").writeProblem(path, verbose=False)
        return path

    def contest(self, path, names, seconds):
        traces = {name: self._trace(name, path, seconds) for name in names}
        return Contest(traces, MAXIMISED[self.family])

    def ranked(self, path, names, seconds, others=()):
        contest = self.contest(path, [*others, *names], seconds)
        integrals = {name: contest.integral(name, seconds) for name in names}
        print(path.stem, ", ".join(f"{name} {area:.2f}" for name, area in integrals.items()))
        return sorted(names, key=integrals.get)

    def _trace(self, name, path, seconds):
        kept = path.with_suffix(f".{name}.{seconds:g}s.json")
        if not kept.exists():
            if name in PEERS:
                trace = peer_trace(self.arguments.peers, name, path, seconds)
            elif name == "default":
                trace = engine("lns", "solve", path, "--time-limit", seconds)["trace"]
            else:
                trace = trace_from_start(self.policies.get(name, name), path, seconds)
            kept.write_text(json.dumps(trace))
        sign, trace = -1 if MAXIMISED[self.family] else 1, []
        for at, value in json.loads(kept.read_text()):
            if at <= seconds and (not trace or sign * value < sign * trace[-1][1]):
                trace.append((at, value))
        return trace


def compare(family, arguments):
    arena, seconds = Arena(family, arguments), arguments.seconds
    small = [arena.instance(family, "test", number) for number in range(SMALL)]
    large = arena.instance(f"{family}-large", "test", 0)
    ours, screened = [*arena.policies], [*PEERS] if arguments.peers else []
    if arena.policies:
        spare = arena.instance(family, "validation", 0)
        ours += arena.ranked(spare, ["untrained", *UNTRAINED], SCREENING_SHARE * seconds)[:1]
    ours += ["default"] if screened else []
    peers = arena.ranked(small[0], screened, seconds, ours)[:CARRIED]
    contests = [arena.contest(small[0], ours + screened, seconds)]
    contests += [arena.contest(path, ours + peers, seconds) for path in (*small[1:], large)]
    rows = []
    for name in ours + peers:
        areas = [contest.integral(name, seconds) for contest in contests]
        gap = fmean(100 * contest.gaps(name)[-1][1] for contest in contests)
        rows.append((name, *(f"{area:.3f}" for area in (*areas, fmean(areas))), f"{gap:.2f}"))
    header = "", *(path.stem for path in (*small, large)), "Mean integral", "Last gap, %"
    print_table(family, header, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--imitation", type=Path)
    parser.add_argument("--peers")
    parser.add_argument("--families", nargs="+", choices=MAXIMISED, default=MAXIMISED)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--work", type=Path, default=Path("runs/lns"))
    arguments = parser.parse_args()
    if not (arguments.peers or arguments.imitation):
        parser.error("give --peers, --imitation or both")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for family in arguments.families:
        compare(family, arguments)


if __name__ == "__main__":
    main()
