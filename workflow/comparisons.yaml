# Methods compared on the same splits. Each gives results/tables/NAME.*, a table of the report and
# of docs/accuracy.md. docs/config.md explains the keys, and config.yaml can override any of this.

comparisons:
  published-benchmarks:
    title: The published benchmarks
    caption: >-
      The measured edges are hidden in 10 folds, and errors are divided by the largest flow. The
      second-hand rows come from summaries of the FlowSymm paper (Demirci et al., ICLR 2026). Their
      folds differ from ours, they set a further tenth aside for validation, and their standard
      error is about 0.003. Bil-GCN is by Silva et al. (2021). The flows of eu-power are a model's.
    datasets: [la-traffic, eu-power]
    opt_in: &not_at_smoke {smoke: true}
    splits: {10 folds: {folds: 10}}
    trials: {paper: 5}
    methods: &on_real_counts
      Mean by class: {imputer: ClassMean}
      Random forest: {imputer: Forest}
      FlowSSL: {imputer: FlowSSL}
      Auto: &auto {imputer: Auto, without: [prior]}
    scores: [scaled_rmse, scaled_mae, stated_over_true, coverage, negative_share]
    published: flows/cross_validation.csv

  agency-model:
    title: Roanoke, against the agency's travel model
    caption: >-
      The 262 counting stations are hidden in 10 folds, each with both of its directions. Counts
      are vehicles per weekday.
    datasets: [roanoke]
    opt_in: *not_at_smoke
    splits: {10 folds: {folds: 10}}
    trials: {paper: 5}
    methods:
      <<: *on_real_counts
      The agency's model: {imputer: Prior}
      Auto, with the agency's volumes: {imputer: Auto}
    scores: [rmse, mae, stated_over_true, coverage, interval_score]

  real-counts:
    title: Real counts, from few to many
    caption: A random share of the counting sites is read. Auto does not get the agency's volumes.
    datasets: [la-traffic, roanoke]
    opt_in: *not_at_smoke
    splits:
      10% read: {share: 0.1}
      50% read: {share: 0.5}
      90% read: {share: 0.9}
    trials: {standard: 2, paper: 30}
    methods: {<<: *on_real_counts, FlowSSL: null}
    scores: [rmse, stated_over_true, coverage, interval_width]

  gaps-and-outages:
    title: Readings over time, with gaps and outages
    caption: >-
      A share of each meter's series is read. The rest is hidden, one reading at a time or in
      outages of a day, and of at least 15 periods. Interpolation draws a straight line through each
      gap, and the time-of-day mean is each edge's own. The supplies of us-interchange are each
      authority's reported generation less its demand.
    datasets: {smoke: [], standard: &series [england-motorways, us-interchange], paper: *series}
    own_series: true
    splits:
      10% read, scattered: {share: 0.1, gaps: scattered}
      10% read, outages: {share: 0.1, gaps: outages}
      50% read, scattered: {share: 0.5, gaps: scattered}
      50% read, outages: {share: 0.5, gaps: outages}
      90% read, scattered: {share: 0.9, gaps: scattered}
      90% read, outages: {share: 0.9, gaps: outages}
    trials: {paper: 10}
    methods:
      Interpolation: {imputer: Interpolation}
      Time-of-day mean: {imputer: TimeOfDayMean}
      Auto: {imputer: Auto}
      Auto, without supplies:
        {imputer: Auto, without: [supply, supply_error], datasets: [us-interchange]}
    scores: [rmse, coverage]
    across: method

  water-models:
    title: Water networks, beside the model run as it is
    caption: >-
      EPANET simulates the real network, with each junction's demand times 1.1 and a lognormal
      factor of spread 0.3, and each roughness off by up to 10%. Meters are off by 2%, and are read
      at 03:00, 07:00, 13:00 and 19:00. Pumps and the links at tanks and reservoirs are metered, and
      then a random share of the rest. With the exact model, the meters are exact too.
    datasets: [net3, ky4]
    opt_in: *not_at_smoke
    splits:
      Sources only: &at_sources {sources: true, noise: 0.02}
      10% more: &tenth {<<: *at_sources, share: 0.1}
      30% more: {<<: *at_sources, share: 0.3}
      10% more, one sign flipped: {<<: *tenth, gross_error: -1}
      10% more, exact model: {sources: true, share: 0.1, exact: true, trials: 1}
    trials: {standard: 4, paper: 20}
    methods:
      The model as it is: {imputer: Prior}
      Auto: {imputer: Auto}
    scores: [hidden_error, coverage, width_over_mae, error_over_absent]

  water-leaks:
    title: A leak of 5% of the demand
    caption: >-
      The networks are simulated and metered as before, on their sources and 10% of the other links.
      The pressure is read at 5% of the junctions, to within 0.1 m. The leak is steady, and at a
      random junction.
    datasets: [net3, ky4]
    opt_in: {smoke: true, standard: true}
    splits:
      With the leak: {<<: *tenth, gauges: 0.05, leak: true}
      Without it: {<<: *tenth, gauges: 0.05}
    trials: 40
    methods: {Auto: {imputer: Auto}}
    scores: [leak_reported, leak_hops, sound_readings_accused, hidden_error]

  power-grids: &power
    title: A power grid, beside the DC state estimate
    caption: >-
      The truth is the AC power flow, with each load times 1.05 and 10% of noise. Meters are off by
      2% plus 0.5 MW. The state estimate is by weighted least squares. It is told the meters' errors,
      and takes the case's injections as uncertain by 10%. Errors are in MW.
    datasets: [activsg200-ac]
    opt_in: *not_at_smoke
    splits:
      10% read: &scada {share: 0.1, noise: 0.02, noise_floor: 0.5}
      30% read: {<<: *scada, share: 0.3}
      70% read: {<<: *scada, share: 0.7}
    trials: {standard: 10, paper: 20}
    methods:
      The DC model as it is: {imputer: Prior}
      DC state estimate: {imputer: StateEstimate}
      Auto: {imputer: Auto}
    scores: [rmse, coverage, width_over_mae]

  pypower-cases:  # Needs the extra `power`.
    <<: *power
    title: PYPOWER's cases, beside the DC state estimate
    datasets: [case14, case30, case39, case57, case118]
    opt_in: true
    trials: 20

  random-counts:
    title: Modelled traffic, read at random
    caption: >-
      Each one-way link is an edge. Noisy readings are off by 10%, which no method is told.
    datasets: &cities [anaheim, barcelona, winnipeg, chicago]
    opt_in: {standard: true}
    splits:
      10% read: {share: 0.1}
      40% read, noisy: {share: 0.4, noise: 0.1}
    trials: {smoke: 1, standard: 3, paper: 20}
    methods:
      Random forest: {imputer: Forest}
      Auto: *auto
    scores: [hidden_error, stated_error, coverage, interval_width, interval_score]

  uneven-counts:
    title: Counts that are few, or no random sample
    caption: >-
      Main roads are all of Chicago's links of type 2, and the busiest tenth of Winnipeg's. Clusters
      are all legs of random junctions, until a fifth of the links is read. Two-way sums are read
      on 30% of the streets. Bare links are all that a list of end nodes gives, without zones, travel
      times, attributes or coordinates.
    datasets: [anaheim, winnipeg, chicago, roanoke, activsg200]
    opt_in: *not_at_smoke
    splits:
      Main roads: {among: {link_type: [2]}, share: 1, trials: 1, datasets: [chicago]}
      Busiest roads: {pick: busiest, share: 0.1, trials: 1, datasets: [winnipeg]}
      Clusters: {pick: junctions, share: 0.2, datasets: [anaheim, winnipeg, chicago]}
      Two-way sums: {two_way: true, share: 0.3, datasets: [anaheim, winnipeg]}
      9 readings: {count: 9, trials: {standard: 6, paper: 50}}
    trials: {standard: 3, paper: 20}
    methods:
      Auto: *auto
      Auto, bare links:
        imputer: Auto
        without: [boundary, travel_cost, attributes, coordinates]
        datasets: [anaheim, winnipeg, chicago]
      Auto, without the propensity:
        {<<: *auto, parameters: {priors: {without: [propensity]}}, datasets: [chicago]}
    scores: [hidden_error, stated_error, coverage, direction_coverage, interval_score]

  gross-errors:
    title: One busy reading times 10
    caption: >-
      A random 40% of the sites is read, and one reading among the busiest tenth is multiplied by 10.
      The clean run has the same sites.
    datasets: [anaheim, winnipeg, chicago, la-traffic, roanoke]
    opt_in: *not_at_smoke
    splits: {40% read: {share: 0.4, gross_error: 10}}
    trials: {standard: 2, paper: 50}
    methods:
      FlowSSL: {imputer: FlowSSL}
      Auto: *auto
      Auto, without gross errors:
        {<<: *auto, parameters: {priors: {without: [gross_errors]}}, datasets: [anaheim]}
    scores: [error_over_clean, gross_errors_named, sound_readings_accused]

  papers-networks:
    title: The flow paper's networks
    caption: >-
      Random edges of the netted network are read, as in the paper. Its ρ counts the read edges too.
      Auto also uses what a file says of zones, supplies, resistances and the links' attributes.
    datasets: [anaheim, barcelona, winnipeg, chicago, minnesota, power-grid, balerma, internet,
               lastfm-songs, lastfm-artists, activsg200]
    net: true
    opt_in: {standard: true}
    splits:
      10% read: {share: 0.1}
      40% read: {share: 0.4}
      70% read: {smoke: null, standard: {share: 0.7}, paper: {share: 0.7}}
    trials: {smoke: 1, standard: 2, paper: 10}
    methods:
      ZeroFill: {imputer: ZeroFill}
      FlowSSL: {imputer: FlowSSL}
      Auto: {imputer: Auto}
    scores: [correlation]
    across: method

  chosen-sensors:
    title: Sensors chosen in one go
    caption: >-
      Each method chooses edges of the netted network before any is read. FlowSSL then fills in the
      rest for RRQR and RB, and Auto for itself. The report's figures show Adaptive, which chooses
      1% at a time.
    datasets: *cities
    opt_in: &paper_only {smoke: true, standard: true}
    net: true
    splits:
      10% read: {share: 0.1}
      20% read: {share: 0.2}
      40% read: {share: 0.4}
    methods:
      RRQR: {imputer: FlowSSL, sensors: RRQR}
      RB: {imputer: FlowSSL, sensors: RB}
      Auto: {imputer: Auto, sensors: Auto}
    scores: [correlation]
    across: method

  count-parts:
    title: The parts of Auto, for counts
    caption: >-
      Each row switches off one part of the model, on the same readings as the first. Figures are
      relative errors on the hidden links. The tables on gross errors and on main roads show what
      the other two parts are for.
    datasets:
      smoke: [anaheim]
      standard: [anaheim, chicago, roanoke]
      paper: [anaheim, chicago, la-traffic, roanoke]
    opt_in: *paper_only
    splits: {40% read: {share: 0.4}}
    trials: {standard: 2, paper: 10}
    methods:
      Auto: {imputer: Auto, without: [prior]}
      without routes:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [routes]}}}
      without local_kernels:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [local_kernels]}}}
      without trees:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [trees]}}}
      without tightened:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [tightened]}}}
      without potential:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [potential]}}}
      without corridors:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [corridors]}}}
      without variance_slopes:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [variance_slopes]}}}
      without heavy_tails:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [heavy_tails]}}}
      without shrinkage:
        {imputer: Auto, without: [prior], parameters: {priors: {without: [shrinkage]}}}
    scores: [hidden_error]
    across: dataset

  signed-parts:
    title: The parts of Auto, for signed flows
    caption: The same on netted networks.
    datasets: [anaheim, winnipeg, chicago, balerma, lastfm-artists]
    opt_in: *paper_only
    net: true
    splits:
      10% read: {share: 0.1}
      70% read: {share: 0.7}
    trials: {standard: 1, paper: 10}
    methods:
      Auto: {imputer: Auto}
      without plain: {imputer: Auto, parameters: {priors: {without: [plain]}}}
      without downhill: {imputer: Auto, parameters: {priors: {without: [downhill]}}}
      without tightened: {imputer: Auto, parameters: {priors: {without: [tightened]}}}
      without potential: {imputer: Auto, parameters: {priors: {without: [potential]}}}
      without corridors: {imputer: Auto, parameters: {priors: {without: [corridors]}}}
      without variance_slopes: {imputer: Auto, parameters: {priors: {without: [variance_slopes]}}}
      without heavy_tails: {imputer: Auto, parameters: {priors: {without: [heavy_tails]}}}
      without shrinkage: {imputer: Auto, parameters: {priors: {without: [shrinkage]}}}
    scores: [hidden_error]
    across: dataset

  published-splits:
    title: Classes from attributes, beside published graph neural networks
    caption: >-
      Our methods train on the validation labels too, while the published networks only select a
      model with them: on cora that is 640 labels against 140. On cora and citeseer we draw the
      splits, each with 1,000 test nodes, and the published figures are for one fixed split. Those
      of Luo, Shi and Wu are for tuned networks.
      Logistic regression and boosting get each node's attributes and its neighbours' means.
    datasets: &with_attributes [cora, citeseer, chameleon-filtered, texas, minesweeper, tolokers]
    opt_in: *not_at_smoke
    splits:
      20 per class and 500 more: {per_class: 20, count: 500, test: 1000, datasets: [cora, citeseer]}
      The files' own splits:
        {seed_sets: true, datasets: [chameleon-filtered, texas, minesweeper, tolokers]}
    trials: {standard: 2, paper: 10}
    methods: &on_attributes
      Logistic regression: {classifier: Logistic}
      Boosting: {classifier: Boosting}
      Auto, without attributes: {classifier: Auto, without: [attributes]}
      Auto: {classifier: Auto}
    scores: [accuracy]
    scores_per_dataset: {minesweeper: [roc_auc], tolokers: [roc_auc]}
    across: dataset
    published: nodes/published_splits.csv

  few-labels:
    title: Classes from attributes, with few labels
    caption: A random share of each class is labeled, and all other nodes are scored.
    datasets: *with_attributes
    opt_in: *not_at_smoke
    splits:
      1% labeled: {share: 0.01}
      10% labeled: {share: 0.1}
    trials: {standard: 1, paper: 10}
    methods: *on_attributes
    scores: [accuracy, calibration_error]
    scores_per_dataset:
      minesweeper: [roc_auc, calibration_error]
      tolokers: [roc_auc, calibration_error]
    across: dataset

  labeled-graphs:
    title: Classes from the graph alone
    caption: >-
      A random share of each class is labeled, and all other nodes are scored. An unknown class is
      wrong. Commonest gives every node the most frequent label.
    datasets: &labeled_graphs
      [cora, citeseer, pubmed, polblogs, email-eu, facebook-pages, github, movielens, texas,
       chameleon, minesweeper, adjnoun]
    opt_in: {standard: true}
    splits:
      1% labeled: {share: 0.01}
      10% labeled: {share: 0.1}
    trials: {smoke: 1, standard: 2, paper: 10}
    methods:
      Commonest: {classifier: Commonest}
      Poisson: {classifier: Poisson}
      DCEr: {estimator: DCEr}
      Auto: &graph_alone {classifier: Auto, without: [attributes, directed]}
    scores: [accuracy]
    across: method

  class-probabilities:
    title: Auto's probabilities of classes
    caption: The stated accuracy is what Auto's summary says, from the labeled nodes. It gets no attributes.
    datasets: *labeled_graphs
    opt_in: *paper_only
    splits: {10% labeled: {share: 0.1}}
    trials: {standard: 2, paper: 10}
    methods: {Auto: *graph_alone}

  fixed-seeds:
    title: Classes, from published sets of labels
    caption: >-
      The five seed sets of Lee, Shekhar, Yoo and Faloutsos (2024) are labeled in turn, and all other
      nodes are scored.
    datasets: [facebook-pages, github]
    opt_in: *paper_only
    splits: {Seed sets: {seed_sets: true}}
    trials: 5
    methods:
      DCEr: {estimator: DCEr}
      Auto: *graph_alone
    scores: [accuracy]
    across: method
    published: nodes/seed_sets.csv

  chosen-labels:
    title: Nodes chosen for labels
    caption: >-
      After 20 random labels, more nodes are drawn at random or chosen by `select_nodes`. Auto then
      classifies all others. Both get the attributes of the graphs that have any.
    datasets:
      [cora, citeseer, pubmed, polblogs, email-eu, facebook-pages, github, movielens, texas,
       chameleon, chameleon-filtered, minesweeper, tolokers, adjnoun]
    opt_in: *paper_only
    splits: {20 random labels: {count: 20}}
    trials: {standard: 5, paper: 20}
    methods:
      20 more at random: {classifier: Auto, budget: 20}
      40 more at random: {classifier: Auto, budget: 40}
      20 chosen: {classifier: Auto, budget: 20, chooser: Auto}
    scores: [accuracy]
    across: method

  class-parts:
    title: The parts of Auto for classes
    caption: >-
      Each row switches off one part of the model, on the same labels as the first. Most parts matter
      on one kind of graph only, and the learners stand in for each other. The planted graph has
      1,000 nodes of mean degree 6, in four classes that link in pairs.
    datasets: {standard: [adjnoun, texas, cora, chameleon], paper: *labeled_graphs}
    graphs: {planted: {nodes: 1000, mean_degree: 6, classes: 4, skew: 8}}
    opt_in: *paper_only
    splits:
      3% labeled: {share: 0.03}
      10% labeled: {share: 0.1}
    trials: {standard: 1, paper: 5}
    methods:
      Auto: *graph_alone
      without poisson: {<<: *graph_alone, parameters: {priors: {without: [poisson]}}}
      without smoothed_poisson: {<<: *graph_alone, parameters: {priors: {without: [smoothed_poisson]}}}
      without short_walks: {<<: *graph_alone, parameters: {priors: {without: [short_walks]}}}
      without even_walks: {<<: *graph_alone, parameters: {priors: {without: [even_walks]}}}
      without harmonic: {<<: *graph_alone, parameters: {priors: {without: [harmonic]}}}
      without twins: {<<: *graph_alone, parameters: {priors: {without: [twins]}}}
      without even_blocks: {<<: *graph_alone, parameters: {priors: {without: [even_blocks]}}}
      without odd_blocks: {<<: *graph_alone, parameters: {priors: {without: [odd_blocks]}}}
      without degree_ridge: {<<: *graph_alone, parameters: {priors: {without: [degree_ridge]}}}
      without spectral_ridge: {<<: *graph_alone, parameters: {priors: {without: [spectral_ridge]}}}
      without coarse_ridge: {<<: *graph_alone, parameters: {priors: {without: [coarse_ridge]}}}
      without joint_ridge: {<<: *graph_alone, parameters: {priors: {without: [joint_ridge]}}}
      without null_model: {<<: *graph_alone, parameters: {priors: {without: [null_model]}}}
      without edge_odds: {<<: *graph_alone, parameters: {priors: {without: [edge_odds]}}}
    scores: [accuracy, log_loss]
    across: dataset
