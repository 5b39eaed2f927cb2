# LLM4Solver's Algorithm 2 with its hyperparameters: 10 generations of 10.
task:
  instances: generate:setcover
  split: {train: 50, validation: 100, test: 100} # The paper trains on 10 for facilities.
  features: paper
  simplify: false
evidence: false
budget: {candidates: 110}

chains:
  fresh:
    nodes: {write: generator, score: evaluate}
    edges: [start -> write -> score -> end]
  child:
    nodes: {cross: crossover, mutate: mutation, score: evaluate}
    edges: [start -> cross -> mutate -> score -> end]

nodes:
  seed: {chain: fresh, count: 10}
  breed: {chain: child, count: 10}
  survive: {step: elitist, size: 10}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
