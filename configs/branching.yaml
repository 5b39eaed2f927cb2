# Evolve a branching rule for SCIP. `engine export RUN` then puts it into your own model.
task:
  kind: branching
  instances: generate:cauctions # or a folder or glob of .lp and .mps files
  split: {train: 8, validation: 4, test: 12}

budget:
  candidates: 27

chains:
  textbook:
    nodes:
      write:
        role: given
        programs:
          - "def branch(pscostdown, pscostup): return pscostdown * pscostup"
          - "def branch(pscostdown, pscostup): return 5 * min(pscostdown, pscostup) + max(pscostdown, pscostup)"
          - "def branch(candsfrac, obj): return abs(obj) * min(candsfrac, 1 - candsfrac)"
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

nodes:
  seed: {chain: textbook, count: 3}
  explore: {chain: fresh, count: 2}
  mutate: {chain: mutant, count: 8, parents: ranked}
  cross: {chain: child, count: 2, parents: ranked}
  survive: {step: elitist, size: 5, distinct: true}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: explore, else: end}
  - explore -> mutate -> cross -> survive
