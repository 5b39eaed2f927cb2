# LLM4Solver's ablation without mutation.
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
    nodes: {cross: crossover, score: evaluate}
    edges: [start -> cross -> score -> end]

nodes:
  seed: {chain: fresh, count: 10}
  breed: {chain: child, count: 10}
  survive: {step: elitist, size: 10}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
