# Evolve the score by which a large neighbourhood search frees variables.
# Then: engine lns solve MODEL --destroy RUN/best.py
task:
  kind: lns-destroy
  instances: generate:mis # or a folder or glob of .lp and .mps files
  split: {train: 4, validation: 2, test: 5}
  # policy: shipped:mis   # or a file from `engine lns train`; its score becomes a feature

budget:
  candidates: 39

chains:
  textbook:
    nodes:
      write:
        role: given
        programs:
          - "def destroy(nblocking): return -nblocking"
          - "def destroy(profit): return profit"
          - "def destroy(gain, nNonz): return gain / (nNonz + 1)"
      score: evaluate
    edges: [start -> write -> score -> end]
  fresh:
    nodes: {write: generator, score: &race {step: evaluate, race: true}, fix: repair}
    edges: &write-and-score
      - start -> write -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score
  mutant:
    nodes: {write: mutation, score: *race, fix: repair}
    edges: *write-and-score
  child:
    nodes: {write: reflect, score: *race, fix: repair}
    edges: *write-and-score

nodes:
  seed: {chain: textbook, count: 3}
  explore: {chain: fresh, count: 2}
  mutate: {chain: mutant, count: 8, parents: ranked}
  cross: {chain: child, count: 2, parents: ranked}
  survive: {step: elitist, size: 5, distinct: true}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: explore, else: end}
  - explore -> mutate -> cross -> survive
