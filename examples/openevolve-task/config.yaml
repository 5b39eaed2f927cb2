# OpenEvolve's configuration. `engine init` on this folder turns it into a graph.
max_iterations: 24
random_seed: 1
checkpoint_interval: 10
prompt:
  system_message: Improve the rule of an online bin packing, so that its bins end as full as possible.
database:
  population_size: 6
evaluator:
  timeout: 20
  cascade_thresholds: [0.1, 0.5]
