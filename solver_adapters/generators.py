"""The instance families of LLM4Solver and CL-LNS, most after Gasse et al. (2019, 2022)."""

import gzip
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Terms = Iterable[tuple[float, str]]


def setcover(rng: Generator, rows: int, columns: int = 1000, density: float = 0.05) -> str:
    """Balas and Ho (1980): every column covers two rows or more, every row can be covered."""
    spare = int(rows * columns * density) - 2 * columns
    lengths = 2 + rng.multinomial(spare, np.full(columns, 1 / columns))
    covers = rng.random((rows, columns)).argsort(axis=0) < lengths
    for row in np.flatnonzero(~covers.any(axis=1)):
        covers[row, rng.integers(columns)] = True
    costs = rng.integers(1, 101, columns).tolist()
    constraints = [f"{_sum(_ones(np.flatnonzero(row)))} >= 1" for row in covers]
    return _binary_program("minimize", costs, constraints)


def cauctions(rng: Generator, items: int, bids: int) -> str:
    """Leyton-Brown et al. (2000), the "arbitrary" scheme: each item goes to one bid at most."""
    resale = rng.uniform(1, 100, items)
    affinity = np.triu(rng.random((items, items)), 1)
    affinity += affinity.T
    affinity /= affinity.sum(axis=0)
    prices: list[float] = []
    bids_on = defaultdict(list)
    exclusive = []
    while len(prices) < bids:
        offers = _bidder(rng, resale, affinity, most=min(6, bids - len(prices)))
        numbers = range(len(prices), len(prices) + len(offers))
        for number, bundle in zip(numbers, offers, strict=True):
            for item in bundle:
                bids_on[item].append(number)
        # Two bids of one bidder share an item already; more need a row of their own.
        if len(offers) > 2:
            exclusive.append(list(numbers))
        prices += offers.values()
    rows = [bids_on[item] for item in sorted(bids_on)] + exclusive
    return _binary_program("maximize", prices, [f"{_sum(_ones(row))} <= 1" for row in rows])


def _bidder(
    rng: Generator, resale: NDArray[np.float64], affinity: NDArray[np.float64], most: int
) -> dict[tuple[int, ...], float]:
    """One bidder's first bundle and its substitutes, with their prices."""
    items = len(resale)
    interest = rng.random(items)
    worth = resale + 50 * (2 * interest - 1)

    def draw(weights: NDArray[np.float64]) -> int:
        running = weights.cumsum()
        return int(running.searchsorted(rng.random() * running[-1], side="right"))

    def grow(first: int, size: int) -> tuple[int, ...]:
        bundle = [first]
        while len(bundle) < size:
            # In the published benchmark, items 0 and 1 set the affinities of every bundle.
            weights = interest * ((items - len(bundle)) * affinity[0] + len(bundle) * affinity[1])
            weights[bundle] = 0
            bundle.append(draw(weights))
        return tuple(sorted(bundle))

    def price(bundle: tuple[int, ...]) -> float:
        return float(worth[list(bundle)].sum() + len(bundle) ** 1.2)

    wanted = grow(draw(interest), min(int(rng.geometric(0.3)), items))
    if price(wanted) < 0:
        return {}
    offers = {wanted: price(wanted)}
    least_resale = 0.5 * resale[list(wanted)].sum()
    for bundle in sorted((grow(item, len(wanted)) for item in wanted), key=price, reverse=True):
        affordable = 0 <= price(bundle) <= 1.5 * offers[wanted]
        if len(offers) < most and affordable and resale[list(bundle)].sum() >= least_resale:
            offers[bundle] = price(bundle)
    return offers


def facilities(rng: Generator, customers: int, sites: int = 100, ratio: float = 5) -> str:
    """Cornuéjols et al. (1991): open sites, and split each customer's demand among them."""
    demand = rng.integers(5, 36, customers)
    size = rng.integers(10, 161, sites)
    opening = (rng.integers(100, 111, sites) * np.sqrt(size) + rng.integers(0, 91, sites)) // 1
    capacity = size * ratio * demand.sum() // size.sum()
    distance = np.linalg.norm(rng.random((customers, 1, 2)) - rng.random((1, sites, 2)), axis=2)
    serving = 10 * distance * demand[:, None]
    opened = [f"y{j}" for j in range(sites)]
    share = np.array([[f"x{i}_{j}" for j in range(sites)] for i in range(customers)])
    objective = [*zip(serving.flat, share.flat, strict=True), *zip(opening, opened, strict=True)]
    rows = [f"{_sum((-1, x) for x in row)} <= -1" for row in share]
    for column, limit, y in zip(share.T, capacity, opened, strict=True):
        rows.append(f"{_sum([*zip(demand, column, strict=True), (-limit, y)])} <= 0")
    rows.append(f"{_sum(zip(-capacity, opened, strict=True))} <= {-demand.sum()}")
    rows += [f"{x} - {y} <= 0" for row in share for x, y in zip(row, opened, strict=True)]
    return _program("minimize", objective, rows, opened, [f"0 <= {x} <= 1" for x in share.flat])


def indset(rng: Generator, nodes: int, affinity: int = 4) -> str:
    """Bergman et al. (2015): a Barabási-Albert graph, with edges merged into greedy cliques."""
    neighbours = _barabasi_albert(rng, nodes, affinity)
    degree = np.array(list(map(len, neighbours)))
    cliques = []
    free = (-degree).argsort(kind="stable").tolist()
    while free:
        clique = [free[0]]
        for node in free:
            if neighbours[node].issuperset(clique):
                clique.append(node)
        cliques.append(clique)
        free = [node for node in free if node not in clique]
    home = {node: number for number, clique in enumerate(cliques) for node in clique}
    edges = [[a, b] for a in range(nodes) for b in sorted(neighbours[a]) if a < b]
    rows = [e for e in edges if home[e[0]] != home[e[1]]] + [c for c in cliques if len(c) > 1]
    constraints = [f"{_sum(_ones(sorted(rows[i])))} <= 1" for i in rng.permutation(len(rows))]
    return _binary_program("maximize", [1] * nodes, constraints)


def vertex_cover(rng: Generator, nodes: int, affinity: int = 70) -> str:
    """CL-LNS's MVC: a Barabási-Albert graph with uniform weights, and a row for each edge."""
    neighbours = _barabasi_albert(rng, nodes, affinity)
    rows = [f"x{a} + x{b} >= 1" for a in range(nodes) for b in sorted(neighbours[a]) if a < b]
    return _binary_program("minimize", rng.random(nodes).tolist(), rows)


def sparse_indset(rng: Generator, nodes: int, degree: int = 8) -> str:
    """CL-LNS's MIS: an Erdős-Rényi graph, and a row for each edge."""
    chance = degree / (nodes - 1)
    rows = [
        f"x{a} + x{b} <= 1"
        for b in range(nodes)
        for a in rng.choice(b, rng.binomial(b, chance), replace=False).tolist()
    ]
    return _binary_program("maximize", [1] * nodes, rows)


def _barabasi_albert(rng: Generator, nodes: int, affinity: int) -> list[set[int]]:
    neighbours: list[set[int]] = [set() for _ in range(nodes)]
    degree = np.zeros(nodes)
    for node in range(affinity, nodes):
        chances = degree[:node] / degree.sum() if node > affinity else None
        for other in rng.choice(node, affinity, replace=False, p=chances).tolist():
            neighbours[node].add(other)
            neighbours[other].add(node)
            degree[[node, other]] += 1
    return neighbours


def loadbalance(rng: Generator, workers: int, light: int, heavy: int) -> str:
    """ML4CO's workload apportionment: use few workers, so that any one of them may fail."""
    strong = np.arange(workers) < workers // 2
    # Each workload may use about 50 workers of its own class, and 5 of the other.
    chance = np.where(strong[:, None] == (np.arange(light + heavy) < light), 100, 10) / workers
    while True:  # About one draw in five has no solution.
        capacity = rng.uniform(0.1, 0.3, workers) + 0.2 * strong
        loads = np.concatenate([rng.uniform(1, 5, light), rng.uniform(5, 10, heavy)])
        allowed = rng.random(chance.shape) < chance
        if _bearable(capacity, loads, allowed):
            break
    used = [f"y{i}" for i in range(workers)]
    share = np.array([[f"x{i}_{j}" for j in range(len(loads))] for i in range(workers)])
    rows = [f"{_sum((1, x) for x in xs)} <= {c}" for xs, c in zip(share, capacity, strict=True)]
    bounds = []
    for xs, load, mask in zip(share.T, loads, allowed.T, strict=True):
        for x, y, limit, may in zip(xs, used, capacity, mask, strict=True):
            rows.append(f"{x} {-max(limit, load):+} {y} <= 0")
            bounds.append(f"0 <= {x} <= {limit * may}")
        hosts = xs[mask].tolist()
        rows += [f"{_sum((1, x) for x in hosts if x != lost)} >= {load}" for lost in hosts]
    return _program("minimize", ((1, y) for y in used), rows, used, bounds)


def _bearable(
    capacity: NDArray[np.float64], loads: NDArray[np.float64], allowed: NDArray[np.bool_]
) -> bool:
    """Whether all the workers together can bear each load without its largest share."""
    from pyscipopt import Model, quicksum

    model = Model()
    model.hideOutput()
    share = {(i, j): model.addVar() for i, j in zip(*allowed.nonzero(), strict=True)}
    for i, limit in enumerate(capacity):
        model.addCons(quicksum(share[i, j] for j in allowed[i].nonzero()[0]) <= limit)
    for j, load in enumerate(loads):
        shares, largest = [share[i, j] for i in allowed[:, j].nonzero()[0]], model.addVar()
        model.addConss([x <= largest for x in shares] + [quicksum(shares) - largest >= load])
    model.optimize()
    return bool(model.getNSols())


# Sizes from Table 9 of LLM4Solver, then CL-LNS's.
FAMILIES: dict[str, Callable[[Generator], str]] = {
    "setcover": partial(setcover, rows=500),
    "setcover-hard": partial(setcover, rows=2000),
    "cauctions": partial(cauctions, items=100, bids=500),
    "cauctions-hard": partial(cauctions, items=300, bids=1500),
    "facilities": partial(facilities, customers=100),
    "facilities-hard": partial(facilities, customers=400),
    "indset": partial(indset, nodes=500),
    "indset-hard": partial(indset, nodes=1500),
    "loadbalance": partial(loadbalance, workers=1000, light=50, heavy=10),
    "loadbalance-small": partial(loadbalance, workers=400, light=20, heavy=4),
    "mvc": partial(vertex_cover, nodes=1000),
    "mvc-large": partial(vertex_cover, nodes=2000),
    "mis": partial(sparse_indset, nodes=6000),
    "mis-large": partial(sparse_indset, nodes=12_000),
    "ca": partial(cauctions, items=2000, bids=4000),
    "ca-large": partial(cauctions, items=4000, bids=8000),
    "sc": partial(setcover, rows=5000, columns=4000),
    "sc-large": partial(setcover, rows=5000, columns=8000),
}


def write_instance(family: str, seed: int | str, number: int, folder: Path) -> Path:
    """Write instance `number` of a seeded series, unless it is there. The name tells them apart."""
    path = folder / f"{family}-{seed}-{number:04d}.lp.gz"
    if not path.exists():
        rng = np.random.default_rng(random.Random(path.name).getrandbits(128))
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f".{path.name}")
        unfinished.unlink(missing_ok=True)
        unfinished.write_bytes(gzip.compress(FAMILIES[family](rng).encode(), 1, mtime=0))
        unfinished.replace(path)
    return path


def _ones(columns: Iterable[int]) -> Terms:
    return ((1, f"x{j}") for j in columns)


def _sum(terms: Terms) -> str:
    """Wrapped, because readers of the LP format limit the length of a line."""
    parts = (f"{factor:+} {name}" for factor, name in terms)
    return "".join(part + (" " if i % 8 else "\n ") for i, part in enumerate(parts, 1)).rstrip()


def _binary_program(sense: str, costs: list[float], rows: list[str]) -> str:
    names = [f"x{j}" for j in range(len(costs))]
    return _program(sense, zip(costs, names, strict=True), rows, names, [])


def _program(
    sense: str, objective: Terms, rows: list[str], binaries: list[str], bounds: list[str]
) -> str:
    named = [f"c{i}: {row}" for i, row in enumerate(rows)]
    sections = {
        sense: [f"obj: {_sum(objective)}"],
        "subject to": named,
        "bounds": bounds,
        "binary": binaries,
    }
    body = ("\n ".join([title, *lines]) for title, lines in sections.items() if lines)
    return "\n".join([*body, "end\n"])
