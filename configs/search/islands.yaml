# After FunSearch (Romera-Paredes et al., 2024): three islands, whose best move on in a ring.
task: {instances: generate:cauctions}
budget: {candidates: 200}

chains:
  fresh:
    nodes: {write: generator, score: evaluate, fix: repair}
    edges: &write-and-score
      - start -> write -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score
  child:
    nodes: {cross: crossover, write: mutation, score: evaluate, fix: repair}
    edges:
      - start -> cross -> write -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score

nodes:
  seed-a: {chain: fresh, count: 4, population: a}
  seed-b: {chain: fresh, count: 4, population: b}
  seed-c: {chain: fresh, count: 4, population: c}
  evolve-a: {chain: child, count: 8, population: a, parents: ranked, window: 4, select: &keep {step: elitist, size: 4, distinct: true}}
  evolve-b: {chain: child, count: 8, population: b, parents: ranked, window: 4, select: *keep}
  evolve-c: {chain: child, count: 8, population: c, parents: ranked, window: 4, select: *keep}
  c-to-a: {step: migrate, source: c, population: a}
  b-to-c: {step: migrate, source: b, population: c}
  a-to-b: {step: migrate, source: a, population: b}

edges:
  - start -> seed-a -> seed-b -> seed-c -> evolve-a -> evolve-b -> evolve-c
  - {from: evolve-c, budget_left: c-to-a, else: end}
  - c-to-a -> b-to-c -> a-to-b -> evolve-a
