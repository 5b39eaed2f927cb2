# One heuristic, and one set, for several families at once. Each family's gap is an objective.
task:
  families:
    setcover: {instances: "generate:setcover"}
    cauctions: {instances: "generate:cauctions"}
    facilities:
      instances: generate:facilities
      split: {train: 4, validation: 5, test: 1, tuning: 12}
    indset: {instances: "generate:indset"}
  split: {train: 10, validation: 14, test: 2, tuning: 40}
  set_size: 8
  work_penalty: 0.01

budget: {candidates: 63}
sandbox: {cache_mb: 3000}

chains:
  textbook:
    nodes:
      write:
        role: given
        programs:
          - "def myheurdiving(candsfrac): return candsfrac, True"
          - "def myheurdiving(candsfrac): return -candsfrac + (candsfrac > 0.8), candsfrac > 0.8"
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
    nodes: {take: champion, fit: {step: tune, rounds: 12, samples: 16}}
    edges: [start -> take -> fit -> end]
  relative:
    nodes: {take: champion, vary: mutation, score: *race}
    edges: [start -> take -> vary -> score -> end]

nodes:
  seed: {chain: textbook, count: 3}
  survive: &nsga2 {step: nsga2, size: 10, distinct: true}
  explore: {chain: fresh, count: 10}
  keep: *nsga2
  cross: {chain: child, count: 16, parents: tournament}
  keep-again: *nsga2
  mutate: {chain: mutant, count: 17, parents: tournament}
  tune: {chain: tuned, count: 1}
  branch: {chain: relative, count: 16}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: explore, else: end}
  - explore -> keep -> cross -> keep-again -> mutate -> tune -> branch -> survive
