# What docs/accuracy.md shows beyond the standard run, which leaves it out to save time.

comparisons:
  real-counts: {trials: 6}
  gaps-and-outages: {trials: 3}
  gross-errors: {trials: 6}
  random-counts: {opt_in: false}
  papers-networks: {opt_in: false}
  chosen-sensors: {opt_in: false}
  count-parts: {opt_in: false}
  signed-parts: {opt_in: false}
  published-splits: {trials: 10}
  few-labels: {trials: 5}
  labeled-graphs: {opt_in: false}
  class-probabilities: {opt_in: false}
  fixed-seeds: {opt_in: false}
  chosen-labels: {opt_in: false}
  class-parts: {opt_in: false}
  water-models: {trials: 20}
  water-leaks: {opt_in: false}
  power-grids: {trials: 20}
  pypower-cases: {opt_in: false}

datasets:  # These need the extra `power`.
  case14: {opt_in: false}
  case30: {opt_in: false}
  case39: {opt_in: false}
  case57: {opt_in: false}
  case118: {opt_in: false}
