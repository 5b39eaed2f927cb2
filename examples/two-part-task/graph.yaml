# The program produces data, and another container grades it, so the score cannot be forged.
task:
  kind: custom
  program: program.py
  grader: grader.py
  description: Place 12 points in the unit square so that the least distance between two is large.
  timeout: 20

budget: {candidates: 24}

chains:
  first:
    nodes: {take: initial, score: evaluate}
    edges: [start -> take -> score -> end]
  child:
    nodes: {write: mutation, score: evaluate, fix: repair}
    edges: [start -> write -> score, {from: score, invalid: fix, valid: end}, fix -> score]

nodes:
  seed: {chain: first, count: 1}
  evolve: {chain: child, count: 100000, parents: ranked, window: 4, select: {step: elitist, size: 20}}

edges:
  - start -> seed -> evolve -> end
