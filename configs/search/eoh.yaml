# After EoH (Liu et al., 2024): two operators that explore and three that modify, in equal parts.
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
      pick: {step: bandit, explore: 1} # by chance alone
      differ:
        role: prompt
        parents: 2
        write: Write a function whose form has as little as possible in common with these.
      abstract:
        role: prompt
        parents: 2
        write: Name the idea that these share. Then write a function that builds on it in a new form.
      reshape: {role: prompt, parents: 1, write: "Change this function's form so that it does better."}
      retune: {role: prompt, parents: 1, write: "Keep this function's form, and set its constants anew."}
      simplify: {role: prompt, parents: 1, write: "Take out whatever may only fit these instances."}
      score: evaluate
    edges:
      - start -> pick
      - {from: pick, to: [differ, abstract, reshape, retune, simplify]}
      - differ -> score -> end
      - abstract -> score
      - reshape -> score
      - retune -> score
      - simplify -> score

nodes:
  seed: {chain: fresh, count: 10}
  breed: {chain: child, count: 10, parents: ranked}
  survive: {step: elitist, size: 10, distinct: true}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
