# Methods compared on the same splits. Each gives results/tables/NAME.md, a table of the report and
# of docs/accuracy.md. docs/config.md explains the keys, and config.yaml can override any of this.

comparisons:
  papers-networks:
    title: The flow paper's networks
    caption: >-
      Random edges of the netted network are read, as in the paper. Its ρ counts the read edges too.
      Auto also uses what a file says of zones, supplies, travel costs and resistances.
    datasets: [anaheim, barcelona, winnipeg, chicago, minnesota, power-grid, balerma, internet,
               lastfm-songs, lastfm-artists, activsg200]
    net: true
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

  labeled-graphs:
    title: Classes
    caption: >-
      A random share of each class is labeled, and all other nodes are scored. An unknown class is
      wrong. Commonest gives every node the most frequent label.
    datasets: [cora, citeseer, pubmed, polblogs, email-eu, facebook-pages, github, movielens, texas,
               chameleon, minesweeper, adjnoun]
    splits:
      1% labeled: {share: 0.01}
      10% labeled: {share: 0.1}
    trials: {smoke: 1, standard: 2, paper: 10}
    methods:
      Commonest: {classifier: Commonest}
      Poisson: {classifier: Poisson}
      DCEr: {estimator: DCEr}
      Auto: {classifier: Auto}
    scores: [accuracy]
    across: method
