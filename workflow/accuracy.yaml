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
  labeled-graphs: {opt_in: false}
  class-probabilities: {opt_in: false}
  fixed-seeds: {opt_in: false}
  class-parts: {opt_in: false}
