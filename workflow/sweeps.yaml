# What the sweeps of config.yaml do wherever no layer of the config says otherwise.
# Slow methods get a coarser grid here. A sweep's `fractions` or `trials` in any layer of the config
# hold for those methods too, so that all share their splits.

flows:
  fractions:
    smoke: [0.1, 0.2, 0.4, 0.6, 0.8]
    standard: &percentages {start: 0.01, stop: 0.95, count: 95}
    paper: *percentages
  trials: {smoke: 2, standard: 10, paper: 20}
  methods:
    Auto:
      fractions: {smoke: [0.1, 0.4], standard: &coarse [0.1, 0.2, 0.4, 0.7, 0.9], paper: *coarse}
      trials: {smoke: 1, standard: 5, paper: 5}
    Adaptive:
      fractions: {smoke: [0.05], standard: &budgets [0.05, 0.1, 0.2, 0.3, 0.4], paper: *budgets}
      trials: 1  # Its choices are not random.

flows_per_dataset:
  # Few trials keep the standard run short.
  minnesota: &large
    methods: {Auto: &twice {trials: {standard: 2}}, Adaptive: {fractions: {standard: [0.05, 0.1, 0.2]}}}
  power-grid: *large
  balerma: &quick_auto {methods: {Auto: *twice}}
  internet: *quick_auto
  anaheim: *quick_auto
  barcelona: *quick_auto
  winnipeg: *quick_auto
  chicago: *quick_auto
  lastfm-songs: *quick_auto
  lastfm-artists: *quick_auto
  activsg200: *quick_auto

nodes:
  fractions:
    smoke: [0.009, 0.09, 0.9]
    standard: &five_per_decade {start: 0.00009, stop: 0.9, count: 21, log: true}
    paper: *five_per_decade
  trials: {smoke: 2, standard: 5, paper: 5}
  methods:
    Harmonic: &coarse_grid
      fractions: {smoke: [0.09], standard: &decades [0.0009, 0.009, 0.09, 0.3583], paper: *decades}
      trials: {smoke: 1}
    Poisson: *coarse_grid
    Spectral: *coarse_grid
    Auto: *coarse_grid

nodes_per_dataset:
  # In the node paper's figures, Auto sees no more than the paper's methods do.
  planted:
    trials: {standard: 7, paper: 70}
    methods: &as_in_the_paper
      Harmonic: &few {trials: {standard: 2, paper: 3}}
      Poisson: *few
      Spectral: *few
      Auto: {<<: *few, without: [attributes, directed, class_shares]}
  cora: &from_the_paper {methods: *as_in_the_paper}
  citeseer: *from_the_paper
  movielens:
    trials: {standard: 10, paper: 100}
    methods:
      <<: *as_in_the_paper
      DCE: &fewer {trials: {paper: 28}}
      DCEr: *fewer
      Holdout: *fewer
      DCE, λ=1: *fewer
      DCEr, λ=1: *fewer
  pokec-gender:
    <<: *from_the_paper
    fractions: {start: 0.0000009, stop: 0.9, count: 31, log: true}
    trials: {smoke: 1, standard: 1, paper: 3}
  hepth: *from_the_paper
  enron: {<<: *from_the_paper, trials: {paper: 16}}
  prop37: {<<: *from_the_paper, trials: {paper: 17}}
  flickr: {<<: *from_the_paper, trials: {paper: 26}}

  # The other shipped graphs get few trials, to keep the standard run short.
  pubmed: &quick
    trials: {standard: 3}
    methods:
      Harmonic: &once {trials: {standard: 1}, fixed_splits: {standard: 1}}
      Poisson: *once
      Auto: *once
  polblogs: *quick
  minesweeper: *quick
  chameleon: *quick
  facebook-pages: *quick
  github: *quick
  email-eu:  # With 42 classes, each estimate takes about a second.
    fractions: {standard: *decades}
    trials: {standard: 1, paper: 3}
    methods: {Auto: *once, Harmonic: *once, Poisson: *once}
