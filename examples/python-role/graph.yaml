# A role of your own, as a class in a file beside the graph.
task:
  instances: generate:cauctions
  split: {train: 8, validation: 8, test: 16}
budget: {candidates: 24}

chains:
  fresh:
    nodes: {write: generator, score: evaluate}
    edges: [start -> write -> score -> end]
  child:
    nodes: {shorten: {role: "shorten.py:Shorten", among: 2}, score: evaluate}
    edges: [start -> shorten -> score -> end]

nodes:
  seed: {chain: fresh, count: 8}
  breed: {chain: child, count: 8}
  survive: {step: elitist, size: 4}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
