# After ReEvo (Ye et al., 2024): lessons from pairs steer crossover, and their sum steers mutation.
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
    nodes: {write: reflect, score: evaluate, fix: repair}
    edges: *write-and-score
  elite:
    nodes:
      take: champion
      write:
        role: prompt
        think: |
          Lessons so far:
          {% for note in notes %}- {{ note }}
          {% endfor %}
          In at most 50 words, what should every new function heed?
        write: "Rewrite the program above by this advice: {{ thought }}"
      score: evaluate
    edges: [start -> take -> write -> score -> end]

nodes:
  seed: {chain: fresh, count: 10}
  cross: {chain: child, count: 10, parents: uniform}
  mutate: {chain: elite, count: 5}
  survive: {step: elitist, size: 10, distinct: true}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: cross, else: end}
  - cross -> mutate -> survive
