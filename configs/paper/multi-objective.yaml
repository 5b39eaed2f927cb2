# LLM4Solver with each family as an objective: 20 generations of 16.
task:
  families:
    setcover: {instances: "generate:setcover"}
    cauctions: {instances: "generate:cauctions"}
    facilities: {instances: "generate:facilities", split: {train: 10, validation: 100, test: 100}}
    indset: {instances: "generate:indset"}
  split: {train: 50, validation: 100, test: 100}
  features: paper
  simplify: false
evidence: false
sandbox: {cache_mb: 6000}
budget: {candidates: 336}

chains:
  fresh:
    nodes: {write: generator, score: evaluate}
    edges: [start -> write -> score -> end]
  child:
    nodes: {cross: crossover, mutate: mutation, score: evaluate}
    edges: [start -> cross -> mutate -> score -> end]

nodes:
  seed: {chain: fresh, count: 16}
  breed: {chain: child, count: 16, parents: tournament}
  survive: {step: nsga2, size: 16}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
