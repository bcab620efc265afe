"""Small files in the field's formats, and a plain view of what was read from them."""

import json

import numpy as np

EPANET = """[TITLE]
A small town
[JUNCTIONS]
;ID Elev Demand Pattern
 1 10 4 day ; a school
 2 10 6
 Pré 10
[RESERVOIRS]
 R 50
[TANKS]
 T 40 3 0 6 20 0
[PIPES]
 1 1 2 100 200 100 0 Open
 spare 1 2 100 200 100 0 Closed ; beside pipe 1
 101 2 Pré 200 100 100
 night Pré T 100 200 100 0 Closed
 fire T 1 100 200 100 0 CLOSED
[PUMPS]
 P R 1 HEAD c
[VALVES]
 V 2 T 100 TCV 30 0
[STATUS]
 P Closed
 V Closed
[PATTERNS]
 day 0.5 1.5
 day 2 0
[CONTROLS]
 LINK P OPEN AT TIME 1
 LINK V CLOSED AT TIME 2
[RULES]
RULE 1
IF LINK spare STATUS IS OPEN
AND LINK spare STATUS IS OPEN
THEN PIPE night STATUS IS OPEN
AND PIPE fire STATUS IS OPEN
[TIMES]
 Pattern Timestep 6:00
 Start ClockTime 6 am
[OPTIONS]
 Units LPS
 Demand Multiplier 2
[COORDINATES]
 1 0 0
 2 3.5 4
[END]
"""

TNTP_NET = """<NUMBER OF ZONES> 1
<NUMBER OF NODES> 5
<FIRST THRU NODE> 2
<NUMBER OF LINKS> 4
<END OF METADATA>
~ init_node term_node capacity length free_flow_time b power speed toll link_type ;
1 2 9000 5 1.5 0.15 4 0 0 1 ;
2 3 10 5 2.5 0.15 4 0 0 1;
3 2 10 5 2.5 0.15 4 0 0 1;
3 4 10 5 3.5 0.15 4 0 0 1;
"""

MATPOWER = """function mpc = tiny
mpc.bus = [ % bus type Pd Qd Gs
  1 3 0 0 0;
  5 1 30 0 0;
  7 2 10 0 0; 9, 1, 0, 0, 0
];
mpc.gen = [
  1 15 0 0 0 1 100 1;
  7 25 0 0 0 1 100 1;
  9 99 0 0 0 1 100 0;
];
mpc.branch = [
  1 5 0 0.1 0 100 0 0 0 0 1 0 0 15 0 -15 0;
  5 7 0 -0.2 0 0 0 0 0 0 ...
      1 0 0 -15 0 15 0;
  7 9 0 0.3 0 0 0 0 0 0 0 0 0 0 0 0 0;
];
"""

GML = """graph [
  node [ id 1 label "one" team "red" ] node [ id 2 label "edge [ two" team "blue" ]
  node [ id 3 label "three" ]
  edge [ source 2 target 3 flow 4.5 ] edge [ source 1 target 2 ] edge [ source 2 target 1 ]
]
"""

GRAPHML = """<?xml version="1.0"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="f" for="edge" attr.name="flow" attr.type="double"/>
<key id="c" for="node" attr.name="class" attr.type="string"/>
<graph edgedefault="undirected">
<node id="007"><data key="c">red</data></node><node id="b"/><node id="c"/>
<edge id="e1" source="c" target="b"><data key="f">4.5</data></edge>
<edge id="e2" source="b" target="007"/><edge id="e3" source="007" target="b"/>
</graph></graphml>
"""


def geojson(*features):
    """Each feature is a kind of geometry, its coordinates and its properties."""
    listed = [
        {"type": "Feature", "geometry": {"type": kind, "coordinates": at}, "properties": properties}
        for kind, at, properties in features
    ]
    return json.dumps({"type": "FeatureCollection", "features": listed})


def plain(values):
    """An array as a list, with None for NaN."""
    return [None if np.isnan(value) else value for value in values.tolist()]


def rows(network):
    """(source, target, flow) for each edge, without the flow if the network has none."""
    columns = [network.edges["source"], network.edges["target"]]
    if len(network.problem.readings):
        columns.append(plain(network.problem.averaged().flow))
    return list(zip(*columns, strict=True))
