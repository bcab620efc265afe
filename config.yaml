# The one file to edit. docs/config.md explains every key.
# Any value may be given per scale, as {smoke: …, standard: …, paper: …}.

scale: standard  # smoke: about a minute | standard | paper: the papers' sizes and repetitions
seed: 0
strict: false    # true: a dataset that can't be fetched is an error, even an optional one
only: []         # datasets, experiments and comparisons to run, such as [anaheim, cora]; empty: all
skip:
  smoke: [power-grid, balerma, internet, barcelona, winnipeg, chicago, lastfm-songs, lastfm-artists,
          activsg200, citeseer, movielens, pubmed, polblogs, texas, chameleon, minesweeper,
          email-eu, adjnoun, facebook-pages, github, spectral-energy, statistics-by-classes,
          tolokers, chameleon-filtered, net3, ky4, activsg200-ac,
          la-traffic, eu-power, roanoke, england-motorways, us-interchange,
          fig6a, fig6b, fig6d, fig6e, fig6g, fig6i, fig6j, fig6l]

# workflow/sweeps.yaml has the default `fractions` and `trials`. Those set here hold for all methods.
flows:
  # fractions: [0.1, 0.4]
  # trials: 10
  methods:  # Your own: `Mine: {imputer: "mine.py:impute"}` or `{sensors: "mine.py:choose"}`.
    ZeroFill: {imputer: ZeroFill}
    LineGraph: {imputer: LineGraph}
    FlowSSL: {imputer: FlowSSL, parameters: {ridge: 0.1}}
    RRQR: {imputer: FlowSSL, sensors: RRQR}
    RB: {imputer: FlowSSL, sensors: RB}
    Auto: {imputer: Auto}
    Adaptive: {imputer: Auto, sensors: Adaptive}

nodes:
  # fractions: [0.01, 0.1]
  # trials: 10
  methods:  # Your own: `Mine: {estimator: "mine.py:estimate"}` or `{classifier: "mine.py:label"}`.
    GS: {estimator: GS}
    LCE: {estimator: LCE, parameters: {constrained: true}}
    MCE: {estimator: MCE, parameters: {constrained: true}}
    DCE: {estimator: DCE, parameters: {constrained: true, scaling_factor: 10}}
    DCEr: {estimator: DCEr, parameters: {constrained: true, scaling_factor: 10}}
    Holdout: {estimator: Holdout, up_to: {classes: 10}}  # It searches k(k−1)/2 dimensions blindly.
    Harmonic: {classifier: Harmonic}
    Poisson: {classifier: Poisson}
    Auto: {classifier: Auto}

# Graphs with settings of their own, mostly because the node paper ran them so.
nodes_per_dataset:
  planted:
    graph: {nodes: {smoke: 2000}, mean_degree: 50, classes: 3, skew: 3}
    sampling: nested
    score: accuracy
    methods:
      LCE: {parameters: {constrained: false}}
      MCE: {parameters: {constrained: false}}
      DCE: {parameters: {constrained: false}}
      DCEr: {parameters: {constrained: false, scaling_factor: 100}}
      Spectral: {classifier: Spectral}
  movielens:
    methods:
      DCE, λ=1: {estimator: DCE, parameters: {constrained: true, scaling_factor: 1}}
      DCEr, λ=1: {estimator: DCEr, parameters: {constrained: true, scaling_factor: 1}}
      Heuristic: &tripartite
        estimator: Heuristic
        centred: false
        parameters: {matrix: [[0.0476, 0.476, 0.476], [0.476, 0.0476, 0.476], [0.476, 0.476, 0.0476]]}
  pokec-gender:
    methods: {Holdout: null, Harmonic: null, Poisson: null, Auto: null}
  # The next three apply once you add the graph to `datasets`, with its `class_order`.
  enron:
    methods:
      DCE: &enron
        parameters: {scaling_factor: 0.2}
        special: [{up_to: {labeled_fraction: 0.003}, parameters: {scaling_factor: 10}}]
      DCEr: *enron
      Heuristic:
        <<: *tripartite
        parameters:
          matrix: [[0.76, 0.08, 0.08, 0.08], [0.08, 0.08, 0.76, 0.08],
                   [0.08, 0.76, 0.08, 0.76], [0.08, 0.08, 0.76, 0.08]]
  prop37:
    methods:
      DCE: &prop37
        parameters: {scaling_factor: 1}
        special: [{up_to: {labeled_fraction: 0.008}, parameters: {scaling_factor: 10}}]
      DCEr: *prop37
      Heuristic:
        <<: *tripartite
        parameters: {matrix: [[0.476, 0.0476, 0.476], [0.476, 0.0476, 0.476], [0.476, 0.476, 0.0476]]}
  flickr:
    methods:
      DCE: &flickr {parameters: {scaling_factor: 0.5}}
      DCEr: *flickr
      Heuristic: *tripartite

# Name -> where the dataset comes from. docs/datasets.md lists every key. Add your own like so:
#   my-roads: {task: flows, path: roads.csv}
#   my-forum: {task: nodes, path: edges.csv, labels: roles.csv}
# Several of these are for research only: see each one's terms.
datasets:
  # The flow paper's networks.
  minnesota:
    title: Minnesota roads
    task: flows
    flows: synthetic
    builtin: minnesota
    credit: David Gleich (MatlabBGL), through PyGSP
    terms: BSD-3-Clause (PyGSP)

  power-grid:
    title: US power grid
    task: flows
    optional: true
    flows: synthetic
    url: https://raw.githubusercontent.com/000Justin000/ssl_edge/d83d7ef7a238b79839b00bfe30fb14dc300550c4/data/opsahl-powergrid/out.opsahl-powergrid
    sha256: 40d4671017a4ffb8cd9b3db180e4a2129d63b482538d9fa631bef8f5e6e87fd4
    credit: Watts and Strogatz 1998, through KONECT (opsahl-powergrid); the copy used by Jia et al. 2019
    terms: CC BY-SA 2.0 DE (KONECT README for this dataset)

  balerma:
    title: Balerma irrigation
    task: flows
    optional: true
    flows: synthetic
    source_column: 2
    target_column: 3
    url: https://raw.githubusercontent.com/000Justin000/ssl_edge/d83d7ef7a238b79839b00bfe30fb14dc300550c4/data/WSN/Balerma
    sha256: ef976db9d1ef6ea51d774202115f70255d5e7d51f4d9a6f6704aea5edd76cb9c
    credit: Reca and Martinez 2006; the copy used by Jia et al. 2019
    terms: not stated

  internet:
    title: Internet autonomous systems
    task: flows
    optional: true
    flows: synthetic
    url: https://raw.githubusercontent.com/000Justin000/ssl_edge/d83d7ef7a238b79839b00bfe30fb14dc300550c4/data/Internet/as19990110.txt
    sha256: a58729bf9ffeded30be81473e5f2eec4cc3fb140be404afed2937717f937b64c
    credit: Route Views, through SNAP as-733 (Leskovec et al. 2005); the copy used by Jia et al. 2019
    terms: not stated

  anaheim:
    title: Anaheim traffic
    task: flows
    optional: true
    net: true
    attributes: &tntp [link_type, capacity, length, free_flow_time, b, power, speed, toll]
    url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Anaheim/Anaheim_net.tntp
    sha256: 99933b415e9500b13907829c37a43cfa9141714fad5af279081e28e5f9356f9a
    readings:
      url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Anaheim/Anaheim_flow.tntp
      sha256: eecd21c2a908b6a1c6729045ea260e96df1de026f05281d341fc281f2552cebe
    nodes:
      url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Anaheim/anaheim_nodes.geojson
      sha256: 09467725693e40b1aad64dbb27520c78967271cf0000bce01eb607b0dda63161
    credit: Transportation Networks for Research Core Team
    terms: academic research only, with the source named

  barcelona:
    title: Barcelona traffic
    task: flows
    optional: true
    net: true
    attributes: *tntp
    url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Barcelona/Barcelona_net.tntp
    sha256: 74ea13010beca70c641417c38bc900d6d7a2a600f23f18f76e417f7090c69bbd
    readings:
      url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Barcelona/Barcelona_flow.tntp
      sha256: cee8df9f7930e52d5779aa6d3c14b25bcede54582c827971b5b5b3fe2f6aa345
    credit: Transportation Networks for Research Core Team
    terms: academic research only, with the source named

  winnipeg:
    title: Winnipeg traffic
    task: flows
    optional: true
    net: true
    attributes: *tntp
    url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Winnipeg/Winnipeg_net.tntp
    sha256: b7958f3a25f3d80890b2a4d5c534dc0820d1b4c8e8debb8ddbb5f9eb6f0fb593
    readings:
      url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Winnipeg/Winnipeg_flow.tntp
      sha256: 6656dd38647f00879c31eeda533df8f34007e82cbbec03421457dfde2bae81a5
    credit: Transportation Networks for Research Core Team
    terms: academic research only, with the source named

  chicago:
    title: Chicago traffic
    task: flows
    optional: true
    net: true
    attributes: *tntp
    drop_zones: true  # The paper keeps nodes 388 to 933 only.
    url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Chicago-Sketch/ChicagoSketch_net.tntp
    sha256: 4396bff6101cb5ad3edaf0eb5b9aec051055cb7f0d85be907d24b43f98bf0027
    readings:
      url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Chicago-Sketch/ChicagoSketch_flow.tntp
      sha256: 068ee541d0e4d06e1e829bebc629ecf18c0f1eaf3b8239aff82de7ac3631370b
    nodes:
      url: https://raw.githubusercontent.com/bstabler/TransportationNetworks/d1639b4ef218c17928ba573e806ddf8ba5e7ae6d/Chicago-Sketch/ChicagoSketch_node.tntp
      sha256: 21e7f3a0f033ad731ba9e7424607fcddea105c0fb3571410307839d3972393f1
    credit: Transportation Networks for Research Core Team
    terms: academic research only, with the source named

  lastfm-songs: &lastfm
    title: Last.fm songs
    task: flows
    optional: true
    format: lastfm-songs
    folder: lastfm
    url: https://raw.githubusercontent.com/000Justin000/ssl_edge/d83d7ef7a238b79839b00bfe30fb14dc300550c4/data/lastfm-dataset-1K/user000001.tsv
    sha256: 846c566899f49c13ce3ac42f99451c7e8f4c0ebc83442cbd4eac159810174d12
    credit: Last.fm 1K (Celma 2010), first user; the copy used by Jia et al. 2019
    terms: non-commercial use

  lastfm-artists:
    <<: *lastfm
    title: Last.fm artists
    format: lastfm-artists

  exchange-rates:
    title: Exchange rates
    task: rates
    optional: true
    url: https://raw.githubusercontent.com/000Justin000/ssl_edge/d83d7ef7a238b79839b00bfe30fb14dc300550c4/data/ForeignExchange/FX_1538758800.csv
    sha256: 91d0cfdfb07a7a17fa282bd374e2e93d30197a12aba9073593c13d5cabd79b3d
    credit: Quotes of 2018-10-05 used by Jia et al. 2019
    terms: not stated

  # The node paper's graphs.
  cora:
    title: Cora
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/danielzuegner/nettack/da8ec64b2444233ffa1a29b18e8abdfda2015679/data/cora.npz
    sha256: 398a5c8f949a4f2a3c8fb248f777d2756c654de714762d6a18c04eaa19a96271
    credit: McCallum, Nigam, Rennie and Seymore 2000; Sen et al. 2008
    terms: MIT (repository)

  citeseer:
    title: Citeseer
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/danielzuegner/nettack/da8ec64b2444233ffa1a29b18e8abdfda2015679/data/citeseer.npz
    sha256: 36e9a5bbe84eaa0c3c6b226f8b27450bb79246a5df22c375b3bacddb856efa8e
    credit: Giles, Bollacker and Lawrence 1998; Sen et al. 2008
    terms: MIT (repository)

  movielens:
    title: MovieLens
    task: nodes
    optional: true
    format: movielens
    class_order: [user, movie, tag]
    url: https://files.grouplens.org/datasets/movielens/ml-10m.zip
    member: ml-10M100K/tags.dat
    sha256: 2ac9b3706900ce183af8085a167635128234253ee6b82664184e7f55a962b6ec
    credit: GroupLens Research 2009; Harper and Konstan 2015
    terms: "GroupLens licence: research use, no redistribution, no commercial use without permission"

  pokec-gender:
    title: Pokec gender
    task: nodes
    optional: true
    opt_in: true  # 22 million edges: runs only when `only` names it, or with `opt_in: false`.
    url: https://snap.stanford.edu/data/soc-pokec-relationships.txt.gz
    sha256: unpinned  # We have not seen these two files. The download's log gives their checksums.
    labels:
      url: https://snap.stanford.edu/data/soc-pokec-profiles.txt.gz
      sha256: unpinned
    credit: Takac and Zabovsky 2012, through SNAP (soc-Pokec)
    terms: not stated

  # The authors offer their other four graphs, for Figures 7c, 7e, 7f and 7h, in a shared folder.
  # docs/reproduction.md has the link, and the lines that add them here.

  # Benchmarks for workflow/comparisons.yaml, which get no sweep.
  la-traffic:
    title: Los Angeles freeways
    task: flows
    optional: true
    sweep: false
    converter: la-traffic
    attributes: [road_class, lanes, speed, latitude, longitude, degree_1, degree_2, centrality]
    url: https://raw.githubusercontent.com/francescoseccamonte/bilevelflow/517177b54e8795f31535a4a844b7e69fd71ab648/data/traffic_net.csv
    sha256: 821437c0809b8dbd231af15a87071a3970ffb1103e09984454379d0d5824f24c
    extra_files:
      - url: https://raw.githubusercontent.com/francescoseccamonte/bilevelflow/517177b54e8795f31535a4a844b7e69fd71ab648/data/flows_traffic.pkl
        sha256: 61ca0e720fb25fdb72fe7af5ca9700e2e3faab675596abd8760227d896721913
      - url: https://raw.githubusercontent.com/francescoseccamonte/bilevelflow/517177b54e8795f31535a4a844b7e69fd71ab648/data/features_traffic.pkl
        sha256: 03ced53397af4d1ca29088301ff816d7cc7ce18e84cf7d11b5b84e33e5d39ca8
    credit: Silva, Kocayusufoglu, Jafarpour, Bullo, Swami and Singh 2021, from Caltrans PeMS and OpenStreetMap; the copy of Seccamonte et al.
    terms: Apache-2.0 (repository); none stated for the data

  eu-power:
    title: European power grid
    task: flows
    optional: true
    sweep: false
    converter: eu-power
    # Features 3 and 9 look like capacities that were optimised along with the flows.
    attributes: [kind, feature_0, feature_1, feature_2, feature_5, feature_6, feature_7, feature_8]
    url: https://raw.githubusercontent.com/francescoseccamonte/bilevelflow/517177b54e8795f31535a4a844b7e69fd71ab648/data/power_net.csv
    sha256: f76825bfc2e8ac2abf744f8a6a5ba3e3bf0469349dbc3fb13757e60c2b9b1c74
    extra_files:
      - url: https://raw.githubusercontent.com/francescoseccamonte/bilevelflow/517177b54e8795f31535a4a844b7e69fd71ab648/data/flows_power.pkl
        sha256: ff105a6c02a051fb40acafe9db4e4cadf51be9fed82f588695185b68522d4092
      - url: https://raw.githubusercontent.com/francescoseccamonte/bilevelflow/517177b54e8795f31535a4a844b7e69fd71ab648/data/features_power.pkl
        sha256: ceba59875f81d44bca70a14bdf347cea6701d20e7d6742ecee1fb22bafd0a1de
    credit: Silva et al. 2021, from PyPSA-Eur; the copy of Seccamonte et al.
    terms: Apache-2.0 (repository); none stated for the data

  roanoke:
    title: Roanoke traffic counts
    task: flows
    optional: true
    sweep: false
    converter: roanoke
    flow_column: AAWDT
    site_column: TMS_ID
    prior_column: mpo_vol_total
    attributes: [facility_type, lanes, free_speed, length, name]
    url: https://raw.githubusercontent.com/byu-transpolab/roanoke_benchmark/228eb4d833487828677c63a53bebe7e4297a3186/network/roanoke/hwy/link.csv
    sha256: 6beb701bf2db12c3465b59ac047b3ffc55dc33fdb6964664157d45e4569482d5
    extra_files:
      - url: https://raw.githubusercontent.com/byu-transpolab/roanoke_benchmark/228eb4d833487828677c63a53bebe7e4297a3186/network/roanoke/hwy/node.csv
        sha256: c1d3070766c7b99d36e66e3ea311f1a8570a62bdbfb7759b7cb5fbc3660c0a88
      - url: https://raw.githubusercontent.com/byu-transpolab/roanoke_benchmark/228eb4d833487828677c63a53bebe7e4297a3186/network/roanoke/hwy/links_vol.csv
        sha256: 4a540c313d46f6ef593113827f34087127bf24cdfba3cb5bd8c1553aadf4db15
      - url: https://raw.githubusercontent.com/byu-transpolab/roanoke_benchmark/228eb4d833487828677c63a53bebe7e4297a3186/src/roanoke/hwy/links.dbf
        sha256: 2d6843ed40a7192514da4cd3e2a342605c997b516e68d4da92bec8c7cf25bf38
    credit: Virginia DOT and the Roanoke Valley TPO, through BYU Transportation Lab
    terms: CC0

  # Readings over time.
  england-motorways:
    title: English motorways, by part of the day
    task: flows
    optional: true
    sweep: false
    net: false
    converter: england-motorways
    url: https://raw.githubusercontent.com/AlexR2184/MIDAS-on-SRN/cfca83ca4bbd488a6457a17851e0cd50dfd59b1a/Full_network%20%28E2%29/E2_edge_table.csv
    sha256: 92c18e105e4ece47678c1549d7ea2af1726857d36b6c2499473993ed8bc07dc7
    extra_files:
      - url: https://raw.githubusercontent.com/AlexR2184/MIDAS-on-SRN/cfca83ca4bbd488a6457a17851e0cd50dfd59b1a/Full_network%20%28E2%29/E2_node_table.csv
        sha256: 6763a3a2176cf30aa6446c71cab9bc686081865214fd2cde2b6255ee995f3d10
      - url: https://raw.githubusercontent.com/AlexR2184/MIDAS-on-SRN/cfca83ca4bbd488a6457a17851e0cd50dfd59b1a/Full_network%20%28E2%29/TimeBinFlowdata_E2.json
        sha256: dc1a7de851dcefa9cc69219a26f0575fc705404ba8a47563f0311ab8542a7bc4
    credit: Roocroft, Ramli and Punzo 2023, from MIDAS loop detectors
    terms: MIT

  us-interchange:
    title: Hourly power between US balancing authorities
    task: flows
    optional: true
    sweep: false
    net: false
    converter: us-interchange
    url: https://raw.githubusercontent.com/jdechalendar/gridemissions/696838bc82c74aa40ab54206b36aec2026908a2d/test/data/E_raw_2023-06-10_2023-06-20.csv
    sha256: bd8af494586c55fe0302ad81bd2c3e54f86229ef1b23fb660db332134a5e4695
    credit: US Energy Information Administration, form 930, through gridemissions (de Chalendar)
    terms: US government data, in a repository under the MIT licence

  # Water and power models. The real network behind each is simulated.
  net3:
    title: EPANET's example 3
    <<: &simulated {task: flows, flows: simulated}
    optional: true
    folder: formats
    url: https://raw.githubusercontent.com/USEPA/WNTR/388958845c3209ace9a5bd1b105097977eec2d67/examples/networks/Net3.inp
    sha256: ea3e825c4fef0b5cba47fb06301bc85253f18b6364dc96c44d9fb492c40faa52
    credit: Rossman 2000 (US EPA), through WNTR
    terms: BSD-3-Clause (repository)

  ky4:
    title: Kentucky water network 4
    <<: *simulated
    optional: true
    folder: formats
    url: https://raw.githubusercontent.com/USEPA/WNTR/388958845c3209ace9a5bd1b105097977eec2d67/examples/networks/ky4.inp
    sha256: ca137e2cfa21faf32bf6115979e04387439db9abb1144860d6a9b5eb9a020bfc
    credit: Jolly, Lothes, Bryson and Ormsbee 2014, through WNTR
    terms: BSD-3-Clause (repository)

  activsg200-ac:
    title: ACTIVSg200 power grid, under other loads
    <<: *simulated
    optional: true
    folder: activsg200
    url: https://raw.githubusercontent.com/MATPOWER/matpower/95d5a6fabb663167cf7eaff7f67acb41cddbad94/data/case_ACTIVSg200.m
    sha256: 579a07884b01e71a90a6ebf4cb28ef7c4a4f3f93032a9910de0f74903a54dd38
    credit: Birchfield, Xu, Gegner, Shetye and Overbye 2017
    terms: CC BY 4.0

  case14:
    builtin: case14
    <<: &from_pypower
      <<: *simulated
      opt_in: true
      credit: Zimmerman, Murillo-Sánchez and Thomas 2011, through PYPOWER
      terms: BSD-3-Clause
  case30: {builtin: case30, <<: *from_pypower}
  case39: {builtin: case39, <<: *from_pypower}
  case57: {builtin: case57, <<: *from_pypower}
  case118: {builtin: case118, <<: *from_pypower}

  # Other networks from neither paper.
  activsg200:
    title: ACTIVSg200 power grid
    task: flows
    optional: true
    net: true
    attributes: []
    url: https://raw.githubusercontent.com/MATPOWER/matpower/95d5a6fabb663167cf7eaff7f67acb41cddbad94/data/case_ACTIVSg200.m
    sha256: 579a07884b01e71a90a6ebf4cb28ef7c4a4f3f93032a9910de0f74903a54dd38
    credit: Birchfield, Xu, Gegner, Shetye and Overbye 2017
    terms: CC BY 4.0

  pubmed:
    title: PubMed
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/benedekrozemberczki/ClusterGCN/ecc9b7e6e2c1fb359aaf78e361446058b2b655b3/input/edges.csv
    sha256: f41a1a25228406db7b6d09307d7dddc174bacb6e92d4f6af248ecf640e9f3644
    labels:
      url: https://raw.githubusercontent.com/benedekrozemberczki/ClusterGCN/ecc9b7e6e2c1fb359aaf78e361446058b2b655b3/input/target.csv
      sha256: a1cef200dd8912a9ac0a29aa5f6778f2c0c5d6aaa17afc1a8f26e5eea3c44cde
    credit: Namata, London, Getoor and Huang 2012
    terms: GPL-3.0 (repository)

  polblogs:
    title: Political blogs
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/danielzuegner/nettack/da8ec64b2444233ffa1a29b18e8abdfda2015679/data/polblogs.npz
    sha256: cd0983c2b1caa3bbe2703a4e316f97bb1dccd33f98800d3d8e4bbe51cc86941b
    credit: Adamic and Glance 2005
    terms: MIT (repository)

  texas:
    title: Texas
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/texas.npz
    sha256: b164b99e6c3d43e4ab07488ec59bd8c815f90cbc1bd4cf425ce587d2b534d844
    credit: Craven et al. 1998 (CMU WebKB); Pei et al. 2020
    terms: MIT (repository)

  chameleon:
    title: Chameleon
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/chameleon.npz
    sha256: 4c640bd2877fc4f9f101531e2f977bc16445a54e09a5cb01178df608e552f3fd
    credit: Rozemberczki, Allen and Sarkar 2019; classes by Pei et al. 2020
    terms: MIT (repository)

  minesweeper:
    title: Minesweeper
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/minesweeper.npz
    sha256: e664c8dacf1e8ac466c2c09ed4b237bd2c5541f47a6eae9c6092cb87f16412b3
    credit: Platonov, Kuznedelev, Diskin, Babenko and Prokhorenkova 2023
    terms: MIT (repository)

  # These two serve comparisons only.
  tolokers:
    title: Tolokers
    task: nodes
    optional: true
    sweep: false
    url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/tolokers.npz
    sha256: dacf3ac94cec53d03cd2adb5255c08b33dee1656c33ca8164a464bd9450a1667
    credit: Platonov, Kuznedelev, Diskin, Babenko and Prokhorenkova 2023
    terms: MIT (repository)

  chameleon-filtered:
    title: Chameleon, without duplicate nodes
    task: nodes
    optional: true
    sweep: false
    url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/chameleon_filtered.npz
    sha256: bf46f07e1fb5249280447e5fe3100f3e82fc4b93ad1e13ffcfdec924b6ac0bb5
    credit: Platonov, Kuznedelev, Diskin, Babenko and Prokhorenkova 2023
    terms: MIT (repository)

  email-eu:
    title: email-Eu-core
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/AashwinS05/Social-Network-Analysis/4277de0d659c95dc71447bc9701126ea928bc7b5/email-Eu-core.txt
    sha256: e37f128066b9130c8b87ce2479cde08bd7b2e19439e95a71123a3ee41e60feb1
    labels:
      url: https://raw.githubusercontent.com/AashwinS05/Social-Network-Analysis/4277de0d659c95dc71447bc9701126ea928bc7b5/email-Eu-core-department-labels.txt
      sha256: ccbcbcab60811d3d6ad1100c768027bdee3b68237275bfd2c5a44f72c13f9c64
    credit: Leskovec, Kleinberg and Faloutsos 2007; Yin, Benson, Leskovec and Gleich 2017 (SNAP)
    terms: not stated

  adjnoun:
    title: Adjectives and nouns
    task: nodes
    optional: true
    label_column: value
    url: https://raw.githubusercontent.com/gml4gtk/gml4gtk/6b9b6d586057c8f5d35c28d11c75d55518664b4e/data/adjnoun.gml
    sha256: e51349dcc30df9ae8ba1e43c7a2f4e1a7d5add7bd5e00d46e569bd77fd1fbcdc
    credit: Newman 2006
    terms: GPL-3.0 (repository)

  facebook-pages:
    title: Facebook pages
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/facebook/edges.txt
    sha256: 38f209e2d7c630c7ed87ccbf87bb32f173273422c9f0445c15076f8b4bc06294
    labels:
      url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/facebook/labels.txt
      sha256: 38db444f35f4774b130d22d68db03341bd066e38639a848738ba86888087167f
    seed_sets:
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/facebook/labels1.txt
        sha256: d2a81982d29d84b2c929a9ffae90ff700a4eb3ab6e6d4cc4d47db448ff557bc8
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/facebook/labels2.txt
        sha256: 4cfbcba7dd7d3c587d75715ca478ca74c23aedd464829d0103ac54a97848b6f8
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/facebook/labels3.txt
        sha256: 102d8bdbf02e68fa19f5681b0a6d4fe04654814fa18d80e7c72ab25710ca76b0
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/facebook/labels4.txt
        sha256: bda8e7741d4340307cc45eea804717adbe1ae83320e0a691f5ce5a9fda5d27f4
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/facebook/labels5.txt
        sha256: afc7510b386aebb840750a4cb18116b4dd143fe10e5fab83dd653659cec33bfd
    credit: Rozemberczki, Allen and Sarkar 2019; seed sets by Lee, Shekhar, Yoo and Faloutsos 2024
    terms: not stated

  github:
    title: GitHub developers
    task: nodes
    optional: true
    url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/github/edges.txt
    sha256: a2945bbefef3f32a154d6374198d76725a376bbf245eddca97d720f76c8cfe9e
    labels:
      url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/github/labels.txt
      sha256: 97260a00840f4664f5c63e6b403831b5e1557e07c344a60f5db017a8b4c2053c
    seed_sets:
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/github/labels1.txt
        sha256: 33a3183dd0ae475350df48c8b72e817cbeab5189775674a8d88011badb562d9c
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/github/labels2.txt
        sha256: 0ee5821c6146ea2614332d01aa59b83d8810f9707dbeb5df5388fadbb74d9eda
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/github/labels3.txt
        sha256: fa9d09d906ae9fb41f7d5319d74999c7b4dc575d634176cfda9528fc39c3bded
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/github/labels4.txt
        sha256: d21e6faa128366a3f18ddc9c833b7be17df52af7965b366082e8be0404fe8ceb
      - url: https://raw.githubusercontent.com/mengchillee/NetEffect/f50d11dd5bb83e65101dd88aa50833bf576bc703/data/github/labels5.txt
        sha256: 24c9c8a3a867e0427655d6609ba35b63d78e3eafb4179f349cb5f5c0684e99b4
    credit: Rozemberczki, Allen and Sarkar 2019; seed sets by Lee, Shekhar, Yoo and Faloutsos 2024
    terms: not stated
