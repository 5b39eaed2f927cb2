# A role of your own with no Python: a prompt template.
task:
  instances: generate:cauctions
  split: {train: 8, validation: 8, test: 16}
budget: {candidates: 24}

chains:
  fresh:
    nodes: {write: generator, score: evaluate}
    edges: [start -> write -> score -> end]
  child:
    nodes:
      contrarian:
        role: prompt
        parents: 1
        write: |
          The program above has a fitness of {{ programs[0].fitness | round(2) }}.
          Assume that it is wrong about {{ pick(features) }}, and write one that is right.
      score: evaluate
    edges: [start -> contrarian -> score -> end]

nodes:
  seed: {chain: fresh, count: 8}
  breed: {chain: child, count: 8}
  survive: {step: elitist, size: 4}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
