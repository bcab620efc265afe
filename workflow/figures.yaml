# The report's figures, in order. Each is a target: `snakemake results/figures/NAME.png`.
# docs/figures.md explains the keys.

# For each dataset that no figure below names.
dataset_figures:
  flows:
    section: flows
    title: ""
    caption: >-
      How well each method fills in the hidden flows. The correlation on all edges counts the labeled
      ones too, as the paper does. Only edges with a measured flow are scored.
    panels:
      - &all_edges
        y: correlation
        apart: {The paper's methods: [ZeroFill, LineGraph, RRQR, RB]}
        references: [FlowSSL]
      - &hidden {<<: *all_edges, y: hidden_correlation}
  nodes:
    section: nodes
    title: ""
    caption: >-
      {score} on the nodes whose class is hidden; a tie or an unknown counts as wrong. GS shows what
      LinBP can do with the true compatibilities. Harmonic and Poisson assume homophily.
    panels:
      - y: score
        <<: &by_origin
          log: x
          apart: {The paper's methods: [LCE, MCE, DCE, DCEr, Holdout]}
          references: [GS]

figures:
  two-problems:
    section: flows
    title: Two ways to fill in a network
    caption: >-
      Labels on nodes are spread so that neighbours agree. Flows on edges are filled in so that
      each node gives out what it takes in, which is a different kind of smoothness.
    sources: [two-problems]
    draw: two_problems

  minnesota-map:
    section: flows
    title: A synthetic flow on Minnesota's roads
    caption: The main routes come back from a random part of the edges.
    sources: [reconstruction]
    draw: reconstruction

  flows-minnesota:
    section: flows
    title: Minnesota roads, synthetic flow
    caption: >-
      RRQR's edges recover the flow once they break every cycle, at about a fifth of the edges.
      Random edges need far more.
    sources: [minnesota]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: minnesota}}
      - *hidden

  flows-power-grid:
    section: flows
    title: US power grid, synthetic flow
    caption: >-
      As on Minnesota, RRQR leads from the start, because the flow is nearly divergence-free.
    sources: [power-grid]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: power-grid}}
      - *hidden

  flows-balerma:
    section: flows
    title: Balerma irrigation network, synthetic flow
    caption: >-
      The network is almost a tree, so a few labels fix most of the flow, and single draws differ
      widely.
    sources: [balerma]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: balerma}}
      - *hidden

  flows-internet:
    section: flows
    title: Internet autonomous systems, synthetic flow
    caption: >-
      More than half of the edges close a cycle, so every method needs many labels.
    sources: [internet]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: internet}}
      - *hidden

  flows-anaheim:
    section: flows
    title: Anaheim traffic
    caption: >-
      FlowSSL beats both baselines, but neither of the paper's choosers beats random edges at small
      budgets. LineGraph lies above ZeroFill, against what the paper says.
    sources: [anaheim]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: anaheim}}
      - *hidden

  flows-barcelona:
    section: flows
    title: Barcelona traffic
    caption: >-
      FlowSSL beats both baselines, and RB is the paper's best choice of edges at small budgets.
    sources: [barcelona]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: barcelona}}
      - *hidden

  flows-winnipeg:
    section: flows
    title: Winnipeg traffic
    caption: >-
      FlowSSL beats both baselines. LineGraph lies above ZeroFill, against what the paper says.
    sources: [winnipeg]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: winnipeg}}
      - *hidden

  flows-chicago:
    section: flows
    title: Chicago traffic
    caption: >-
      FlowSSL is worse than filling in zeros, in the paper too. Without the zone nodes, traffic
      appears and vanishes everywhere, and λ = 0.1 trusts conservation too much. Auto learns that
      from the readings.
    sources: [chicago]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: chicago}}
      - *hidden

  flows-lastfm-songs:
    section: flows
    title: Last.fm, plays between songs
    caption: >-
      Every song that is entered is left again, so flow is conserved. FlowSSL beats both baselines,
      and RRQR's edges make it exact once they break every cycle.
    sources: [lastfm-songs]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: lastfm-songs}}
      - *hidden

  flows-lastfm-artists:
    section: flows
    title: Last.fm, plays between artists
    caption: >-
      FlowSSL beats both baselines here too. Most edges close a cycle, so RRQR pays off only past
      two thirds labeled.
    sources: [lastfm-artists]
    panels:
      - <<: *all_edges
        published: {file: flows/curves.csv, where: {dataset: lastfm-artists}}
      - *hidden

  flows-activsg200:
    section: flows
    title: ACTIVSg200 power grid
    caption: >-
      Power enters or leaves at most buses, so the paper's methods gain little over zeros. Auto reads
      the file's generation, loads and reactances, which all but determine the flows.
    sources: [activsg200]
    panels: [*all_edges, *hidden]

  sensor-maps:
    section: flows
    title: Where RRQR and RB would measure
    caption: >-
      RRQR picks edges that lie on short cycles, wherever those are. RB picks the roads that cross
      from one region to the next, so its edges line up along cuts.
    sources: [sensor-choices]
    draw: sensors

  spectral-bases:
    section: flows
    title: The vertex and edge bases of a small graph
    caption: >-
      Each vertex vector with σ > 0 has its gradient below it, and these span the cut space. The
      cycle space has σ = 0: its flows have no divergence.
    sources: [spectral-bases]
    draw: bases

  spectral-energy:
    section: flows
    title: Where real flows keep their energy
    caption: >-
      The height at σ = 0 is the share in the cycle space. A curve above that of white noise marks a
      flow that FlowSSL's assumption suits.
    sources: [spectral-energy]
    draw: energy

  recovery:
    section: flows
    title: Recovery from c labels on a 15 × 15 grid
    caption: >-
      Left: when the labeled rows of the cycle basis are independent, as RRQR's are, the error
      vanishes with λ. Right: after a perturbation δ it grows in proportion, below the theorem's
      bound.
    sources: [exact-recovery, perturbed-recovery]
    panels:
      - title: Lemma 2.1
        x: ridge
        y: relative_error
        log: xy
      - title: Theorem 2.2
        x: perturbation
        y: error
        log: xy

  fair-rates:
    section: flows
    title: Fair exchange rates
    caption: >-
      How far each pair's fair rate lies from its mid, as a share of the spread: ±0.5 would reach a
      quote. These small shifts remove nearly all triangular arbitrage.
    sources: [fair-rates]
    draw: fair_rates

  gaps-and-outages:
    section: flows
    title: Readings over time, with gaps and outages
    caption: >-
      The error on the hidden readings, and how many of them Auto's 90% interval holds. The
      comparison of the same name has the figures.
    sources: [gaps-and-outages]
    draw: comparison
    panels: [{y: rmse}, {y: coverage}]

  fig3a-planted:
    section: nodes
    title: 'Figure 3a: accuracy on a planted graph'
    caption: >-
      With 9 labels in 10,000 nodes, DCEr already matches the true compatibilities (GS). LCE, MCE
      and DCE score 0 while no two seeds are adjacent. The graph is easy for a method that looks at
      all of it: spectral clustering, which uses the labels only to name its clusters, passes GS, as
      Auto does.
    sources: [planted]
    panels:
      - y: accuracy
        <<: *by_origin
        published: {file: nodes/fig3a_accuracy.csv}

  fig3b-time:
    section: nodes
    title: 'Figure 3b: time against the size of the graph'
    caption: >-
      Every step grows linearly past its fixed cost; a graph has five edges per node. Compare
      slopes, not heights. Holdout propagates for every candidate, as in the paper, unless it reuses
      its walks. Figure 6k has the same runs, which the scorecard counts once.
    sources: [fig6k]
    panels:
      - x: nodes
        y: seconds
        log: xy
        methods: [DCEr, Holdout, "Holdout, walks reused", LinBP]
        published: {file: nodes/fig3b_time.csv}

  fig5a-backtracking:
    section: nodes
    title: 'Figure 5a: path statistics against the powers of H'
    caption: >-
      Non-backtracking paths land on the true value at every length. Paths that may turn back
      overstate the diagonal.
    sources: [fig5a]
    panels:
      - x: path_length
        y: entry
        published: {file: nodes/fig5a_backtracking.csv}

  fig5b-path-length:
    section: nodes
    title: 'Figure 5b: time against path length'
    caption: >-
      Powers of W fill in within a few steps. The factorized sums only ever hold an n × k array.
    sources: [fig5b]
    panels:
      - x: path_length
        y: seconds
        log: y
        published: {file: nodes/fig5b_time_by_path_length.csv}

  fig6a-normalization:
    section: nodes
    title: 'Figure 6a: three ways to normalise the counts'
    caption: >-
      Longer paths cut the error under every variant, and variant 3 is the worst. The published
      values were read off the plot.
    sources: [fig6a]
    spread: error
    panels:
      - x: max_length
        y: l2_error
        series: [variant]
        log: y
        published:
          file: nodes/fig6a_normalization_approx.csv
          columns: {max_path_length: max_length}
          repetitions: 10

  fig6b-scaling-factor:
    section: nodes
    title: 'Figure 6b: the scaling factor and the longest path'
    caption: >-
      With ten seeds, only long paths with a large λ find H. An even ℓmax does poorly, because H²
      has several roots.
    sources: [fig6b]
    spread: error
    panels:
      - x: scaling_factor
        y: l2_error
        series: [max_length]
        log: xy
        published: {file: nodes/fig6b_scaling_factor.csv, columns: {max_path_length: max_length}}

  fig6c-scaling-by-fraction:
    section: nodes
    title: 'Figure 6c: the best λ against the labeled fraction'
    caption: >-
      The fewer the labels, the more weight long paths deserve. In the shaded range the error is
      within 10% of its least. Ours stays flat up to λ = 1000, where the published range stops near
      32, so what is compared is the range's lower end, and the error.
    sources: [fig6c]
    panels:
      - y: scaling_factor
        log: xy
        derive: best_scaling
        published:
          file: nodes/fig6c_best_scaling_by_fraction_approx.csv
          wide: {near_best_min: Lowest near-best}
          repetitions: 50
      - y: l2_error
        log: xy
        derive: error_at_best_scaling
        published:
          file: nodes/fig6c_best_scaling_by_fraction_approx.csv
          wide: {l2_error_mce: MCE, l2_error_best: "DCE, best λ"}
          repetitions: 50

  fig6d-scaling-by-degree:
    section: nodes
    title: 'Figure 6d: the best λ against the mean degree'
    caption: >-
      Except on the sparsest graphs, λ = 10 is within 10% of the best, and far better than adjacent
      seeds alone (MCE).
    sources: [fig6d]
    panels:
      - x: mean_degree
        y: scaling_factor
        log: xy
        derive: best_scaling
        published:
          file: nodes/fig6d_best_scaling_by_degree_approx.csv
          wide: {near_best_min: Lowest near-best}
          repetitions: 30
          columns: {d: mean_degree}
      - x: mean_degree
        y: l2_error
        log: xy
        derive: error_at_best_scaling
        published:
          file: nodes/fig6d_best_scaling_by_degree_approx.csv
          wide: {l2_error_mce: MCE, l2_error_best: "DCE, best λ"}
          repetitions: 30
          columns: {d: mean_degree}

  fig6e-estimation-error:
    section: nodes
    title: 'Figure 6e: the error of the estimated H'
    caption: >-
      DCE beats MCE once it leaves the uniform point. With few labels only restarts get it out.
    sources: [fig6e]
    panels:
      - y: l2_error
        log: xy
        published: {file: nodes/fig6e_estimation_error.csv}

  fig6f-accuracy-and-time:
    section: nodes
    title: 'Figure 6f: accuracy against estimation time, with 30 labels'
    caption: >-
      DCEr reaches the gold standard's accuracy in milliseconds. Holdout takes longer in proportion
      to its splits, and stays below it.
    sources: [fig6f, fig6f-time]
    draw: trade_off
    panels:
      - y: accuracy
        series: [splits]
        published: {file: nodes/fig6f_accuracy_vs_time.csv}
      - x: splits
        y: seconds
        log: xy
        methods: [Holdout]
        published: {file: nodes/fig6f_accuracy_vs_time.csv}

  fig6g-classes:
    section: nodes
    title: 'Figure 6g: accuracy against the number of classes'
    caption: >-
      With 100 labels, all methods lose accuracy as classes are added. DCEr stays closest to the
      gold standard.
    sources: [fig6g]
    panels:
      - x: classes
        y: accuracy
        published: {file: nodes/fig6g_accuracy_by_classes.csv}

  fig6h-restarts:
    section: nodes
    title: 'Figure 6h: how many restarts DCEr needs'
    caption: >-
      Balanced accuracy relative to the best method at each k. GlobalMinimum starts at the true H. A
      run either finds that minimum or fails outright, hence the wide bands. Each added start makes
      failure rarer. Our single starts fail somewhat more often than the authors', whose search
      follows the gradient of the squared energy.
    sources: [fig6h]
    panels:
      - x: classes
        y: relative_balanced_accuracy
        series: [restarts]
        derive: relative_to_best
        apart:
          2 starts: DCEr, r=2
          3 starts: DCEr, r=3
          4 starts: DCEr, r=4
          5 starts: DCEr, r=5
          10 starts: DCEr, r=10
          20 starts: DCEr, r=20
        references: [GS, GlobalMinimum]
        published:
          file: nodes/fig6h_restarts.csv
          columns: {accuracy: balanced_accuracy, relative_accuracy: relative_balanced_accuracy}
    spread: error

  fig6i-homophily:
    section: nodes
    title: 'Figure 6i: assuming homophily where there is none'
    caption: >-
      Two of the three classes link mostly to each other. Propagating with H = I confuses those two,
      and falls to chance as labels are added.
    sources: [fig6i]
    panels:
      - y: balanced_accuracy
        log: x
        published: {file: nodes/fig6i_homophily.csv, columns: &balanced {accuracy: balanced_accuracy}}

  fig6j-imbalanced:
    section: nodes
    title: 'Figure 6j: classes of unequal size'
    caption: >-
      DCEr keeps up with the gold standard when the classes hold a sixth, a third and a half of the
      nodes. LCE and Holdout favour the large classes.
    sources: [fig6j]
    panels:
      - y: balanced_accuracy
        log: x
        published: {file: nodes/fig6j_imbalanced.csv, columns: *balanced}

  fig6k-time-by-size:
    section: nodes
    title: "Figure 6k: every step's time against the size of the graph"
    caption: >-
      On large graphs the restarts cost nothing, so DCE and DCEr meet. Compare slopes, not heights.
    sources: [fig6k]
    most_curves: 4
    panels:
      - x: nodes
        y: seconds
        log: xy
        methods: [LCE, MCE, DCE, DCEr, Holdout, LinBP, SpectralRadius]
        apart:
          Estimators from counts: [LCE, MCE, DCE, DCEr]
          Holdout and propagation: [Holdout, LinBP, SpectralRadius]
        published: {file: nodes/fig6k_time_by_size.csv}
        findings:
          SpectralRadius: >-
            Past 200,000 nodes the largest hub's eigenvalue meets that of the rest of the graph, so
            three digits take 28 Lanczos steps at 409,600 nodes instead of 9 at 51,200. Each step
            is linear.

  fig6l-time-by-classes:
    section: nodes
    title: 'Figure 6l: estimation time against the number of classes'
    caption: >-
      The search has k(k−1)/2 dimensions, and Holdout propagates at every step of it. Compare
      slopes, not heights.
    sources: [fig6l]
    panels:
      - x: classes
        y: seconds
        log: y
        published: {file: nodes/fig6l_time_by_classes.csv}
        findings:
          DCEr: >-
            The published time jumps fivefold from k = 2 to 3, and doubles from 6 to 7, while ours
            rises evenly. We have not found why.
          Holdout: >-
            The number of evaluations grows as k^1.7 (25 at k = 2, 222 at k = 7), close to the
            published growth, where a node-by-node check made each one cost the same at every k.
            Ours are products with k − 1 columns, so each also costs more as k grows.

  fig7a-cora:
    section: nodes
    title: 'Figure 7a: balanced accuracy on Cora'
    caption: >-
      Papers cite their own topic, and DCEr finds that out from a handful of labels. The published
      curves rest on two to five runs.
    sources: [cora]
    panels:
      - y: balanced_accuracy
        <<: *by_origin
        published: {file: nodes/fig7a_cora.csv, columns: *balanced}

  fig7b-citeseer:
    section: nodes
    title: 'Figure 7b: balanced accuracy on Citeseer'
    caption: >-
      The graph has hundreds of components, and those without a seed count as wrong. The published
      curves rest on three to five runs.
    sources: [citeseer]
    panels:
      - y: balanced_accuracy
        <<: *by_origin
        published: {file: nodes/fig7b_citeseer.csv, columns: *balanced}

  fig7c-hepth:
    section: nodes
    title: 'Figure 7c: balanced accuracy on Hep-Th'
    caption: >-
      Even the true compatibilities stay below chance in the paper, so read this one as qualitative.
    sources: [hepth]
    panels:
      - y: balanced_accuracy
        <<: *by_origin
        published: {file: nodes/fig7c_hepth.csv, columns: *balanced}

  fig7d-movielens:
    section: nodes
    title: 'Figure 7d: balanced accuracy on MovieLens'
    caption: >-
      Users, movies and tags link only across classes. DCEr's λ matters here: the default of 10 is
      better with few labels, and 1 with many. The paper's hand-set heuristic beats both.
    sources: [movielens]
    panels:
      - y: balanced_accuracy
        log: x
        series: [scaling_factor]
        apart:
          The paper's baselines: [LCE, MCE, Holdout]
          DCE: [DCE, "DCE, λ=1"]
          DCEr and the heuristic: [DCEr, "DCEr, λ=1", Heuristic]
        references: [GS]
        published:
          file: nodes/fig7d_movielens.csv
          columns: *balanced
          series: {"DCE, λ=10": DCE, "DCEr, λ=10": DCEr}
        findings:
          LCE: >-
            The authors' code hands LCE's search the gradient of DCE, so it stops short of LCE's own
            minimum, at a matrix that happens to label better. With that gradient we get their
            curve too (0.899 against the published 0.900 at f = 0.36); with the right one, 0.768.

  fig7e-enron:
    section: nodes
    title: 'Figure 7e: balanced accuracy on Enron'
    caption: >-
      DCEr, with the λ that the paper picked for each range of fractions, follows the gold standard.
    sources: [enron]
    panels:
      - y: balanced_accuracy
        <<: *by_origin
        published: {file: nodes/fig7e_enron.csv, columns: *balanced}

  fig7f-prop37:
    section: nodes
    title: 'Figure 7f: balanced accuracy on Prop-37'
    caption: >-
      DCEr, with the λ that the paper picked for each range of fractions, follows the gold standard.
    sources: [prop37]
    panels:
      - y: balanced_accuracy
        <<: *by_origin
        published: {file: nodes/fig7f_prop37.csv, columns: *balanced}

  fig7g-pokec-gender:
    section: nodes
    title: 'Figure 7g: balanced accuracy on Pokec'
    caption: >-
      Friends tend to be of opposite gender, which DCEr finds from a few of 1.6 million labels.
    sources: [pokec-gender]
    panels:
      - y: balanced_accuracy
        <<: *by_origin
        published: {file: nodes/fig7g_pokec_gender.csv, columns: *balanced}

  fig7h-flickr:
    section: nodes
    title: 'Figure 7h: balanced accuracy on Flickr'
    caption: >-
      Users, pictures and groups link mostly across classes, and DCEr follows the gold standard.
    sources: [flickr]
    panels:
      - y: balanced_accuracy
        <<: *by_origin
        published: {file: nodes/fig7h_flickr.csv, columns: *balanced}

  compatibilities:
    section: nodes
    title: True and estimated compatibilities, from 2% of the labels
    caption: >-
      MCE sees only the few edges between seeds, so on the sparse citation graphs most of its rows
      are flat. DCEr fills them in from longer paths, though it can pair the wrong classes, and at λ
      = 10 it misreads MovieLens.
    sources: [compatibilities]
    draw: compatibilities
