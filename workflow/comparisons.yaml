# Methods compared on the same splits. Each gives results/tables/NAME.*, a table of the report and
# of docs/accuracy.md. docs/comparisons.md explains the keys, and config.yaml can override them.

comparisons:
  published-benchmarks:
    section: &counted Counts and published benchmarks
    title: The published benchmarks
    caption: >-
      Papers on flow estimation use these two networks: Los Angeles freeways with loop detectors,
      and a European power grid whose flows are a model's. The measured edges are hidden in 10
      folds, and errors are divided by the largest flow. The second-hand rows come from summaries of
      the FlowSymm paper (Demirci et al., ICLR 2026), and Bil-GCN is by Silva et al. (2021). Their
      folds differ from ours, they set a further tenth aside for validation, and their standard
      error is about 0.003.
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
    section: *counted
    title: Roanoke, against the agency's travel model
    caption: >-
      Roanoke has both real counts and a travel model, so Auto can stand beside that model, or
      correct it. The 262 counting stations are hidden in 10 folds, each with both of its
      directions. Errors are in vehicles per weekday.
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
    section: *counted
    title: Real counts, from few to many
    caption: >-
      This shows how the error falls as more is counted. A random share of the counting sites in Los
      Angeles and in Roanoke is read, and the others are hidden. Auto does not get the volumes of
      Roanoke's travel model.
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
    section: *counted
    title: Readings over time, with gaps and outages
    caption: >-
      A share of each meter's series is read, and the methods fill in the rest. Readings are hidden
      either one at a time, or in outages that last a day and at least 15 periods. Interpolation
      draws a straight line through each gap, and the time-of-day mean is each edge's own. The
      dataset us-interchange holds the power that US balancing authorities exchange, and its
      supplies are each authority's reported generation less its demand.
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
    section: &physical Water and power networks
    title: Water networks, beside the model run as it is
    caption: >-
      A model never quite matches its network, so Auto corrects it from the meters. EPANET simulates
      the truth, with each junction's demand times 1.1 and a lognormal factor of spread 0.3, and
      each roughness off by up to 10%. The sources, which are the pumps and the links at tanks and
      reservoirs, always have meters, and the splits add a random share of the other links. Meters
      are off by 2%, and are read at 03:00, 07:00, 13:00 and 19:00. With the exact model, the meters
      are exact too.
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
    section: *physical
    title: A leak of 5% of the demand
    caption: >-
      The networks are simulated as above, with a steady leak at a random junction. They have meters
      on their sources and on 10% of the other links, and the pressure is read at 5% of the
      junctions, to within 0.1 m. The first score is the share of trials in which Auto reports a
      leak, so without the leak it counts false alarms.
    datasets: [net3, ky4]
    opt_in: {smoke: true, standard: true}
    splits:
      With the leak: {<<: *tenth, gauges: 0.05, leak: true}
      Without it: {<<: *tenth, gauges: 0.05}
    trials: 40
    methods: {Auto: {imputer: Auto}}
    scores: [leak_reported, leak_hops, sound_readings_accused, hidden_error]

  power-grids: &power
    section: *physical
    title: A power grid, beside the DC state estimate
    caption: >-
      The methods get a grid of 200 buses whose loads differ from those in its file. The truth is
      the AC power flow, with each load times 1.05 and 10% of noise. A random share of the branches
      has a meter, which is off by 2% plus 0.5 MW. The state estimate is the usual one, by weighted
      least squares. It is told the meters' errors, and takes the case's injections as uncertain by
      10%. Errors are in MW.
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
    caption: >-
      These are five standard test cases, which are simulated, metered and estimated in the same way
      as the grid of 200 buses. Errors are in MW.
    datasets: [case14, case30, case39, case57, case118]
    opt_in: true
    trials: 20

  random-counts:
    section: &harder Traffic under harder conditions
    title: Modelled traffic, read at random
    caption: >-
      The flows of these four cities come from traffic models, so the truth is known on every link.
      Each one-way link is an edge, and a random share of them is read. Noisy readings are off by
      10%, which no method is told.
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
    section: *harder
    title: Counts that are few, or no random sample
    caption: >-
      Real counts are seldom a random sample, and Auto's stated error speaks only for links like the
      counted ones. The main roads are all of Chicago's links of type 2, and the busiest roads are a
      tenth of Winnipeg's. Clusters are all legs of random junctions, until a fifth of the links is
      read. Two-way sums are read on 30% of the streets. With bare links, Auto gets only the end
      nodes, and no zones, travel times, attributes or coordinates. The propensity is the part of
      Auto that allows for which links were counted.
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
    section: *harder
    title: One reading that is 10 times too large
    caption: >-
      A random 40% of the sites is read, and one reading among the busiest tenth is multiplied by
      10. The main score is the error with that fault, over the error on the same sites without it.
      A score of 1 means that the fault did no harm.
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
    section: &netted Net flows and the choice of sensors
    title: The flow paper's networks
    caption: >-
      As in the flow paper, all links between two nodes are merged into one edge with the net flow,
      and random edges are read. The paper's score ρ is the correlation with the true flows on all
      edges, including those that were read, so 1 is best. The flows of minnesota, power-grid,
      balerma and internet are synthetic, and follow the paper's own model. Auto also uses what a
      file says of zones, supplies, resistances and the links' attributes.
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
    section: *netted
    title: Sensors chosen in one go
    caption: >-
      Each method chooses which net flows to read before it sees any. RRQR and RB are the flow
      paper's methods, and FlowSSL fills in the rest for them. Auto fills in the rest itself. The
      score ρ is the correlation with the true flows on all edges. The pipeline's report also shows
      Adaptive, which chooses 1% at a time.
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

  published-splits:
    section: &classes Classes on nodes
    title: Classes from attributes, beside published graph neural networks
    caption: >-
      The nodes of these graphs have attributes, such as the words of a paper. Logistic regression
      and boosting get each node's attributes and its neighbours' means. The rows named after
      authors are published figures, and those of Luo, Shi and Wu are for tuned networks. Our
      methods train on the validation labels too, while the published networks only select a model
      with them: on cora that is 640 labels against 140. On cora and citeseer we draw the splits,
      each with 1,000 test nodes, while the published figures are for one fixed split.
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
    section: *classes
    title: Classes from attributes, with few labels
    caption: >-
      The methods get the nodes' attributes, but the labels of only a random share of each class.
      All other nodes are scored. The calibration error is the gap between a method's confidence and
      how often it is right.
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
    section: *classes
    title: Classes from the graph alone
    caption: >-
      The methods get the edges and the labels of a random share of each class, but no attributes or
      directions. All other nodes are scored, and one that is left unknown counts as wrong.
      Commonest gives every node the most frequent label, Poisson is Poisson learning, and DCEr is
      the node paper's method.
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
    section: *classes
    title: Auto's probabilities of classes
    caption: >-
      This shows how well Auto knows its own accuracy, from the graph alone. The stated accuracy is
      what its summary says of the nodes that it gives a class, going by the labeled ones. The
      accuracy also counts as wrong the nodes that are left unknown, because no label reaches them.
      The log loss and the calibration error judge the probabilities, and lower is better.
    datasets: *labeled_graphs
    opt_in: *paper_only
    splits: {10% labeled: {share: 0.1}}
    trials: {standard: 2, paper: 10}
    methods: {Auto: *graph_alone}

  fixed-seeds:
    section: *classes
    title: Classes, from published sets of labels
    caption: >-
      Lee, Shekhar, Yoo and Faloutsos (2024) published five sets of labeled nodes for each of these
      graphs. Each set is given in turn, and all other nodes are scored.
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
    section: *classes
    title: Nodes chosen for labels
    caption: >-
      This shows whether it pays to let graphfill choose the nodes to label. After 20 random labels,
      more nodes are either drawn at random or chosen by Auto, which then classifies all others.
      Both steps get the attributes of the graphs that have any.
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

  count-parts:
    section: &parts What each part of Auto adds
    title: The parts of Auto, for counts
    caption: >-
      Each row switches off one part of the model, and gets the same readings as the first. A part
      helps where its row has the larger error. The comparisons on a reading that is too large, and
      on counts that are no random sample, show what two further parts are for.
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
    section: *parts
    title: The parts of Auto, for signed flows
    caption: >-
      Each row switches off one part of the model. Here all links between two nodes are merged into
      one edge, whose net flow may have either sign.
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

  class-parts:
    section: *parts
    title: The parts of Auto, for classes
    caption: >-
      Each row switches off one part of the model, and gets the same labels as the first. Most parts
      matter on one kind of graph only, and they stand in for each other. The planted graph has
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
