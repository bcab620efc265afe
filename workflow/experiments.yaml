# Both papers' experiments other than the main sweeps. config.yaml can override any of this.
# The keys are those of NodeSweep and Study in graphfill/bench/config/sweeps.py.

experiments:
  fig5a:
    graph: &sparse_graph {nodes: {smoke: 1000}, mean_degree: 20, skew: 3, degrees: uniform}
    fractions: 0.1
    sampling: plain
    trials: {smoke: 2, standard: 100, paper: 1000}
    methods:
      TruePower: {probe: TruePower, vary: &five {path_length: [5, 4, 3, 2, 1]}, trials: 2}
      AllPaths: {probe: PathEntry, vary: *five, parameters: {backtracking: true}}
      NonBacktracking: {probe: PathEntry, vary: *five, parameters: {backtracking: false}}

  fig5b:
    graph: *sparse_graph
    same_graph: true
    fractions: 0.1
    sampling: plain
    score: seconds
    trials: {smoke: 2, standard: 20, paper: 200}
    methods:
      ExplicitPower:
        probe: ExplicitPower
        vary: {path_length: [2, 3, 4, 5, 6, 7, 8]}
        up_to: {path_length: {smoke: 4, standard: 4}}
        trials: {smoke: 1, standard: 1, paper: 3}
      Factorized: {probe: Factorized, vary: {path_length: [1, 2, 3, 4, 5, 6, 7, 8]}}

  fig6a:
    graph: &degree_25 {nodes: {smoke: 1000}, mean_degree: 25, skew: 8}
    fractions: 0.05
    sampling: plain
    score: l2_error
    trials: {smoke: 2, standard: 10, paper: 10}
    methods:
      DCE: {estimator: DCE, vary: {variant: [1, 2, 3], max_length: [5, 4, 3, 2, 1]}}

  fig6b:
    graph: &degree_50 {nodes: {smoke: 1000}, mean_degree: 50, skew: 8}
    fractions: 0.001
    score: l2_error
    trials: {smoke: 1, standard: 36, paper: 120}
    methods:
      DCEr:
        estimator: DCEr
        vary:
          max_length: [1, 2, 3, 4, 5]
          scaling_factor: {start: 0.1, stop: 1000, count: 33, log: true}

  fig6c: &best_scaling
    graph: *degree_25
    fractions:
      smoke: [0.02, 0.2]
      standard: &two_decades {start: 0.009, stop: 0.9, count: 25, log: true}
      paper: *two_decades
    sampling: plain
    score: l2_error
    trials: {smoke: 2, standard: 5, paper: 50}
    methods:
      MCE: {estimator: DCE, vary: {scaling_factor: [0]}}
      DCE: {estimator: DCE, vary: {scaling_factor: {start: 0.1, stop: 1000, count: 33, log: true}}}

  fig6d:
    <<: *best_scaling
    vary:
      mean_degree: [3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 21, 26, 31, 38, 46, 56, 68, 82, 99]
    fractions: 0.1
    trials: {smoke: 2, standard: 3, paper: 30}

  fig6e:
    graph: *degree_50
    same_graph: true
    fractions: {start: 0.0003448, stop: 0.9, count: 42, log: true}
    score: l2_error
    trials: {smoke: 1, standard: 10, paper: 100}
    methods:
      MCE: {estimator: MCE}
      DCE: {estimator: DCE}
      DCEr: {estimator: DCEr, parameters: {scaling_factor: 100}}

  fig6f:
    graph: &default_graph {nodes: {smoke: 2000}, mean_degree: 50, skew: 3}
    fractions: 0.003
    score: accuracy
    trials: {smoke: 2, standard: 200, paper: 200}  # LCE, MCE and DCE score either 0 or about 0.6.
    methods: &trade_off
      GS: {estimator: GS}
      LCE: {estimator: LCE}
      MCE: {estimator: MCE}
      DCE: {estimator: DCE, parameters: {backtracking: true}}
      DCEr: {estimator: DCEr, parameters: {backtracking: true, scaling_factor: 100}}
      Holdout: {estimator: Holdout, vary: &splits {splits: [1, 2, 4, 8]}, trials: {standard: 20}}
      Holdout, walks reused: {estimator: Holdout, trials: {standard: 20}}

  fig6f-time:
    graph: *default_graph
    fractions: 0.003
    score: seconds
    trials: {smoke: 1, standard: 20, paper: 200}
    methods:
      <<: *trade_off
      GS: null
      Holdout:
        estimator: Holdout
        vary: *splits
        parameters: {reuse_walks: false}
        trials: {standard: 3, paper: 20}

  fig6g:
    graph: *default_graph
    vary: {classes: [2, 3, 4, 5, 6, 7, 8]}
    fractions: 0.01
    score: accuracy
    trials: {smoke: 1, standard: 8, paper: 80}
    methods: &by_classes
      GS: {estimator: GS}
      LCE: {estimator: LCE}
      MCE: {estimator: MCE}
      DCE: {estimator: DCE, parameters: {optimizer: BFGS}}
      DCEr: {estimator: DCEr, parameters: {optimizer: BFGS}}
      Holdout: {estimator: Holdout}
      Random: {probe: Chance}

  fig6h:
    graph: {nodes: {smoke: 1000}, mean_degree: 30, skew: 8, degrees: uniform}
    vary: {classes: {smoke: [3, 4], standard: &up_to_7 [3, 4, 5, 6, 7], paper: *up_to_7}}
    fractions: 0.09
    trials: {smoke: 2, standard: 8, paper: 36}
    methods:
      GS: {estimator: GS}
      GlobalMinimum: {estimator: GlobalMinimum, parameters: &short {max_length: 4, constrained: true}}
      DCEr: &restarts
        estimator: DCEr
        parameters: *short
        vary: {restarts: [2, 3, 4, 5, 10]}
        special:  # δ = 1/(3k)
          - {up_to: {classes: 3}, parameters: {perturbation: 0.1111}}
          - {up_to: {classes: 4}, parameters: {perturbation: 0.0833}}
          - {up_to: {classes: 5}, parameters: {perturbation: 0.0667}}
          - {up_to: {classes: 6}, parameters: {perturbation: 0.0556}}
          - {up_to: {classes: 7}, parameters: {perturbation: 0.0476}}
      DCEr, r=20:
        <<: *restarts
        parameters: {<<: *short, restarts: 20}
        vary: {}
        trials: {smoke: 1, standard: 2, paper: 5}

  fig6i:
    graph: {nodes: {smoke: 1000}, mean_degree: 30, skew: 3}
    fractions: &five_per_decade {start: 0.00009, stop: 0.9, count: 21, log: true}
    sampling: nested
    trials: {smoke: 1, standard: 10, paper: 10}
    methods:
      GS: {estimator: GS}
      DCEr: {estimator: DCEr, parameters: {constrained: true}}
      Homophily: {estimator: Homophily}

  fig6j:
    graph:
      nodes: {smoke: 1000}
      mean_degree: 50
      prior: [1, 2, 3]
      compatibility: [[0.2, 0.6, 0.2], [0.6, 0.1, 0.3], [0.2, 0.3, 0.5]]
    fractions: *five_per_decade
    sampling: nested
    trials: {smoke: 1, standard: 10, paper: 10}
    methods:
      GS: {estimator: GS}
      LCE: {estimator: LCE}
      MCE: {estimator: MCE}
      DCE: {estimator: DCE}
      DCEr: {estimator: DCEr, parameters: {scaling_factor: 100}}
      Holdout: {estimator: Holdout, parameters: {splits: 2}}

  fig6k:  # Figure 3b shows three of its curves.
    graph: {mean_degree: 10, skew: 8}
    same_graph: true
    vary:
      nodes:
        smoke: [100, 400, 1600]
        standard: [100, 200, 400, 800, 1600, 3200, 6400, 12800, 25600, 51200, 102400, 204800, 409600]
        paper: [100, 200, 400, 800, 1600, 3200, 6400, 12800, 25600, 51200, 102400, 204800, 409600,
                819200, 1638400, 3276800, 6553600]
    fractions: 0.1
    sampling: plain
    score: seconds
    trials: {smoke: 1, standard: 5, paper: 50}
    fewer_trials_past: 25600
    methods:
      LCE: {estimator: LCE}
      MCE: {estimator: MCE}
      DCE: {estimator: DCE}
      DCEr: {estimator: DCEr}
      Holdout:
        estimator: Holdout
        parameters: {reuse_walks: false}
        up_to: {nodes: 102400}
        trials: {standard: 2, paper: 5}
      Holdout, walks reused: {estimator: Holdout, up_to: {nodes: 102400}}
      LinBP: {probe: LinBP}
      SpectralRadius: {probe: SpectralRadius}

  fig6l:
    graph: *default_graph
    same_graph: true
    vary: {classes: [2, 3, 4, 5, 6, 7]}
    fractions: 0.01
    score: seconds
    trials: {smoke: 1, standard: 5, paper: 22}
    methods:
      <<: *by_classes
      GS: null
      Random: null
      Holdout: {estimator: Holdout, parameters: {reuse_walks: false}, trials: {standard: 1}}
      Holdout, walks reused: {estimator: Holdout}

  labeled-edges:
    graph: *default_graph
    fractions: [0.01, 0.03, 0.1, 0.3]
    trials: {smoke: 2, standard: 20, paper: 100}
    methods:
      LabeledEdges: {probe: LabeledEdges}

  statistics-by-classes:
    graph: *default_graph
    same_graph: true
    vary: {classes: [4, 8, 16, 32]}
    fractions: 0.1
    score: seconds
    trials: 5
    methods:
      Factorized: {probe: Factorized, parameters: {path_length: 5}}

studies:
  two-problems:
    function: two_problems
  reconstruction:
    function: reconstruction
    datasets: [minnesota]
    parameters: {fraction: 0.4}
  sensor-choices:
    function: sensor_choices
    datasets: [minnesota]
    parameters: {fraction: 0.1}
  spectral-bases:
    function: spectral_bases
  spectral-energy:
    function: spectral_energy
    datasets: [anaheim, barcelona, winnipeg, chicago, lastfm-songs, lastfm-artists]
  exact-recovery:
    function: exact_recovery
    parameters: {side: 15, trials: 10, ridges: [1, 0.1, 0.01, 0.001, 0.0001, 0.00001]}
  perturbed-recovery:
    function: perturbed_recovery
    parameters: {side: 15, trials: 10, sizes: [0.0001, 0.001, 0.01, 0.1, 1, 10]}
  fair-rates:
    function: exchange_rates
    datasets: [exchange-rates]
  compatibilities:
    function: compatibilities
    datasets: [cora, citeseer, movielens]
    parameters: {fraction: 0.02, planted: {nodes: {smoke: 2000}}}
  path-enumeration:
    function: path_enumeration
    parameters: {trials: 5, max_length: 5}
