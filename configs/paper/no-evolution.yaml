# LLM4Solver's ablation without evolution: 100 programs, each written from nothing.
task:
  instances: generate:setcover
  split: {train: 50, validation: 100, test: 100} # The paper trains on 10 for facilities.
  features: paper
  simplify: false
evidence: false
budget: {candidates: 100}

chains:
  fresh:
    nodes: {write: generator, score: evaluate}
    edges: [start -> write -> score -> end]

nodes:
  seed: {chain: fresh, count: 100}

edges: [start -> seed -> end]
