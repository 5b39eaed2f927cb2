# Evolve a set directly: the population is the eight divers that do best together.
task:
  instances: generate:cauctions
  set_size: 8

budget: {candidates: 200}

chains:
  fresh:
    nodes: {write: generator, score: evaluate}
    edges: [start -> write -> score -> end]
  child:
    nodes: {cross: crossover, mutate: mutation, score: evaluate}
    edges: [start -> cross -> mutate -> score -> end]

nodes:
  seed: {chain: fresh, count: 24}
  breed: {chain: child, count: 16}
  survive: {step: complementary, size: 8, distinct: true}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
