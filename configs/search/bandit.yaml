# A bandit sends each offspring to the role, or the model, with the best gain for its cost.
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
    nodes:
      pick: bandit
      invent: generator
      cross: crossover
      mutate: mutation
      reflect: reflect # a rival model: {role: mutation, llm: {provider: openai, model: NAME}}
      score: evaluate
    edges:
      - start -> pick
      - {from: pick, to: [invent, cross, mutate, reflect]}
      - invent -> score -> end
      - cross -> score
      - mutate -> score
      - reflect -> score

nodes:
  seed: {chain: fresh, count: 10}
  breed: {chain: child, count: 10, parents: ranked}
  survive: {step: elitist, size: 10, distinct: true}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
