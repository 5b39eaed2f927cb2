# MAP-Elites (Mouret and Clune, 2015): the best of each kind survives, and any of them may breed.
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
  seed: {chain: fresh, count: 10}
  breed: {chain: child, count: 10, parents: uniform}
  survive: {step: map-elites, dimensions: [length, up], bins: 3}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
