# One heuristic, and one set, for several families at once. Each family's gap is an objective.
task:
  families:
    setcover: {instances: "generate:setcover"}
    setcover-hard:
      instances: generate:setcover-hard
      split: {train: 3, validation: 3, test: 1, tuning: 0}
    cauctions: {instances: "generate:cauctions"}
    facilities:
      instances: generate:facilities
      split: {train: 4, validation: 5, test: 1, tuning: 12}
    indset: {instances: "generate:indset"}
  split: {train: 10, validation: 14, test: 2, tuning: 40}
  set_size: 8
  work_penalty: 0.01
  simplify: false # a term that matters on one family alone takes many dives to clear

budget: {candidates: 38}
sandbox: {cache_mb: 3000}

chains:
  textbook:
    nodes:
      write:
        role: given
        programs:
          - "def myheurdiving(candsfrac): return candsfrac, True"
          # Model-written: the winner of this graph without the hard family and without knapfit.
          - |
            import math

            def myheurdiving(candsfrac, nlocksdown, nlocksup, obj, pscostup, rootsolval, depth, lastmove, dualnorm, nactive, nrivals, rivalry):
                f = min(max(candsfrac, 1e-09), 1.0)
                move = max(-0.5, min(0.5, lastmove))
                rows = math.log1p(max(nactive, 0))
                rivals = math.log1p(max(nrivals, 0))
                weight = math.log(abs(obj) + 0.001)
                if nlocksdown == 0:
                    mass = math.log1p(max(rivalry, 0.0))
                    return (math.log(f) + 0.4 * f * f + 0.5 * weight - 0.4 * mass - 0.15 * rows, True)
                if nlocksup > 0:
                    spread = math.log1p(min(4.0, abs(obj) / (abs(dualnorm) + 1e-09)))
                    loss = math.log1p(max(pscostup, 0.0))
                    return (40.0 + f + 0.2 * move + 0.2 * spread + 0.04 * rows + 0.02 * rivals - 0.01 * loss, True)
                if nlocksdown > 60:
                    return (1.0 - f, True) if f > 0.8 else (-f, False)
                w = 0.25 / (1.0 + 0.15 * max(depth, 0))
                p = (1.0 - w) * f + w * min(max(rootsolval, 0.0), 1.0) * math.sqrt(f)
                return (math.log(p) + 0.5 * rows - 0.1 * weight + 0.25 * rivals * (1.0 - 0.5 * p), True)
          - "def myheurdiving(candsfrac, knapfit): return candsfrac - 10 * knapfit, knapfit >= 0"
      score: evaluate
    edges: [start -> write -> score -> end]
  fresh:
    nodes: {write: generator, score: &race {step: evaluate, race: true}, fix: repair}
    edges: &write-and-score
      - start -> write -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score
  mutant:
    nodes: {write: mutation, score: *race, fix: repair}
    edges: *write-and-score
  child:
    nodes: {write: reflect, score: *race, fix: repair}
    edges: *write-and-score
  tuned:
    nodes: {take: champion, fit: {step: tune, rounds: 6, samples: 16}}
    edges: [start -> take -> fit -> end]
  relative:
    nodes: {take: champion, vary: mutation, score: *race}
    edges: [start -> take -> vary -> score -> end]

nodes:
  seed: {chain: textbook, count: 3}
  survive: &nsga2 {step: nsga2, size: 10, distinct: true}
  explore: {chain: fresh, count: 4}
  keep: *nsga2
  cross: {chain: child, count: 10, parents: tournament}
  keep-again: *nsga2
  mutate: {chain: mutant, count: 10, parents: tournament}
  tune: {chain: tuned, count: 1}
  branch: {chain: relative, count: 10}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: explore, else: end}
  - explore -> keep -> cross -> keep-again -> mutate -> tune -> branch -> survive
