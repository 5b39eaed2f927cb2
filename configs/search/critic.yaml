# A critic screens each draft before it is scored. The offline provider lets every draft pass.
task: {instances: generate:cauctions}
budget: {candidates: 200}

chains:
  fresh:
    nodes: {write: generator, score: evaluate, fix: repair}
    edges: &write-and-score
      - start -> write -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score
  child:
    nodes: {cross: crossover, write: mutation, screen: critic, score: evaluate, fix: repair}
    edges:
      - start -> cross -> write
      - {from: write, valid: screen, invalid: fix}
      - screen -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score

nodes:
  seed: {chain: fresh, count: 10}
  breed: {chain: child, count: 10}
  survive: {step: elitist, size: 10, distinct: true}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
