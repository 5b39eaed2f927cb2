# Evolve a whole program. Override any key with --set, as in --set seed=1.
seed: 0

task:
  kind: custom
  program: initial_program.py
  evaluator: evaluator.py
  packages: [] # from pip; NumPy and PySCIPOpt are there already
  files: [] # data that the evaluator reads, relative to its folder

llm:
  provider: offline

budget:
  candidates: 100

chains:
  first:
    nodes: {take: initial, score: evaluate}
    edges: [start -> take -> score -> end]
  child:
    nodes: {write: mutation, score: evaluate, fix: repair}
    edges: [start -> write -> score, {from: score, invalid: fix, valid: end}, fix -> score]

nodes:
  seed: {chain: first, count: 1}
  evolve: {chain: child, count: 100000, parents: ranked, window: 8, select: {step: elitist, size: 20}}

edges:
  - start -> seed -> evolve -> end
