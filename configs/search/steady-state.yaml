# No generations: a new offspring starts whenever the oldest has been selected or dropped.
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
    nodes: {cross: crossover, write: mutation, score: evaluate, fix: repair}
    edges:
      - start -> cross -> write -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score

nodes:
  seed: {chain: fresh, count: 10}
  breed:
    chain: child
    count: 100000 # until the budget is spent
    parents: ranked
    window: 8 # with a model, about four times llm.concurrency keeps the calls busy
    select: {step: elitist, size: 10, distinct: true}

edges:
  - start -> seed -> breed -> end
