"""Write the example files. Needs WNTR, from the `dev` extra, to simulate the water meters."""

from itertools import combinations, pairwise
from pathlib import Path
from string import ascii_uppercase

import geopandas as gpd
import networkx as nx
import numpy as np
import pandas as pd
import shapely
import wntr

from graphfill.io.load import read_network

FOLDER = Path(__file__).parent


def save(table, name):
    table.to_csv(FOLDER / name, index=False, lineterminator="\n")


def street_plan(columns, rows, spacing, missing, rng):
    """A bent grid without some of its streets, and each junction's position."""
    plan = nx.grid_2d_graph(columns, rows)
    for street in rng.permutation(list(plan.edges))[:missing]:
        start, end = map(tuple, street)
        if min(plan.degree[start], plan.degree[end]) > 2:
            plan.remove_edge(start, end)
    places = {node: (spacing * (node + rng.normal(0, 0.11, 2))).round() for node in plan}
    return plan, places


def drive(links, gates, shares, rng):
    """The vehicles on each link, from trips between gates that attract these shares of them."""
    flow = dict.fromkeys(links.edges, 0)
    for _ in range(6000):
        origin, destination = rng.choice(gates, 2, replace=False, p=shares)
        seen = {(u, v): t * rng.lognormal(0, 0.5) for u, v, t in links.edges(data="minutes")}
        route = nx.shortest_path(links, origin, destination, lambda u, v, _, seen=seen: seen[u, v])
        for step in pairwise(route):
            flow[step] += 1
    return flow


def roads(rng):
    """Trips between six gates, on quickest routes as drivers see them; 40% of links counted."""
    plan, places = street_plan(7, 5, 400, 10, rng)
    gates = {
        "West": ((0, 2), (-500, 0)),
        "East": ((6, 2), (500, 0)),
        "North": ((3, 4), (0, 450)),
        "South": ((3, 0), (0, -450)),
        "Harbour": ((6, 0), (350, -350)),
        "Airport": ((0, 4), (-350, 350)),
    }
    for gate, (junction, offset) in gates.items():
        plan.add_edge(gate, junction)
        places[gate] = places[junction] + offset
    names = {n: n if n in gates else f"{ascii_uppercase[n[0]]}{n[1] + 1}" for n in plan}
    links = plan.to_directed()
    for start, end, link in links.edges(data=True):
        main = bool({start, end} & set(gates)) or start[1] == end[1] == 2 or start[0] == end[0] == 3
        metres = np.linalg.norm(places[start] - places[end])
        link.update(minutes=metres / (750 if main else 550), road_class="main" if main else "local")
    flow = drive(links, list(gates), None, rng)

    table = pd.DataFrame(
        [(names[u], names[v], flow[u, v]) for u, v in links.edges],
        columns=["source", "target", "count"],
    )
    table.insert(0, "id", [f"L{number + 1}" for number in table.index])
    save(table.drop(columns="count"), "roads.csv")
    save(table.sample(frac=0.4, random_state=rng).sort_index()[["id", "count"]], "counts.csv")
    junctions = [(names[node], *places[node].astype(int)) for node in plan]
    save(pd.DataFrame(junctions, columns=["node", "x", "y"]), "junctions.csv")

    # A travel model that misjudges which gates are busy.
    modelled = drive(links, list(gates), np.array([3, 2, 1, 1, 2, 1]) / 10, rng.spawn(1)[0])
    classes = [road_class for _, _, road_class in links.edges(data="road_class")]
    model = table.drop(columns="count").assign(road_class=classes, modelled=modelled.values())
    save(model, "model.csv")
    return table


def street_map(rng):
    """The same town as a GIS holds it: a line per street, and two-way counts at points."""
    links = roads(rng)
    places = pd.read_csv(FOLDER / "junctions.csv", index_col="node")
    both_ways = links.groupby([links[["source", "target"]].agg(f, axis=1) for f in ("min", "max")])
    blocks = both_ways["count"].sum().rename_axis(["a", "b"]).reset_index(name="aadt")

    def name(a, b):
        if gate := next((node for node in (a, b) if len(node) > 2), None):
            return f"{gate} Road"
        return f"{a[0]} Avenue" if a[0] == b[0] else f"Street {a[1]}"

    blocks["name"] = list(map(name, blocks["a"], blocks["b"]))
    ends = np.stack([places.loc[blocks[end]] for end in "ab"], axis=1) + np.array([500_000, 10_000])
    blocks = gpd.GeoDataFrame(blocks, geometry=shapely.linestrings(ends), crs="EPSG:32631")
    streets = blocks.dissolve("name").line_merge().explode().reset_index(name="line")
    streets.set_geometry("line").to_file(FOLDER / "streets.geojson")

    sites = blocks.sample(20, random_state=rng)
    spots = sites.interpolate(rng.uniform(0.3, 0.7, 20), normalized=True).get_coordinates()
    spots += rng.normal(0, 4, (20, 2))
    spots.iloc[-1] += 110  # One site is misplaced.
    degrees = gpd.GeoSeries.from_xy(spots["x"], spots["y"], crs=blocks.crs).to_crs(4326)
    table = {"site": range(1, 21), "lat": degrees.y, "lon": degrees.x, "aadt": sites["aadt"]}
    save(pd.DataFrame(table).round(6), "sites.csv")


def water(rng):
    """A model of a town, and meters in the real town, whose demands differ from the model's."""
    plan, places = street_plan(6, 4, 250, 7, rng)
    names = {node: f"J{number + 1}" for number, node in enumerate(plan)}
    pipes = [("Works", "J1", 300, 300)]
    for start, end in plan.edges:
        main = start[1] == end[1] == 0 or start[0] == end[0] == 2
        length = round(np.linalg.norm(places[start] - places[end]))
        pipes.append((names[start], names[end], length, 250 if main else rng.choice([100, 150])))
    pipes.append(("J24", "Tower", 300, 200))
    sections = {
        "TITLE": ["A generated town"],
        "JUNCTIONS": [";ID Elevation Demand Pattern"]
        + [f"{name} 10 {rng.uniform(0.5, 4):.1f} day" for name in names.values()],
        "RESERVOIRS": [";ID Head", "Works 62"],
        "TANKS": [";ID Elevation Level Min Max Diameter MinVolume", "Tower 52 5 0 12 15 0"],
        "PIPES": [";ID From To Length Diameter Roughness"]
        + [f"P{n + 1} {' '.join(map(str, pipe))} 120" for n, pipe in enumerate(pipes)],
        "PATTERNS": ["day 0.4 0.5 1.6 1.2 1.1 1.0 1.5 0.7"],
        "TIMES": ["Duration 24:00", "Hydraulic Timestep 1:00", "Pattern Timestep 3:00"],
        "OPTIONS": ["Units LPS", "Headloss H-W"],
        "COORDINATES": [f"{names[node]} {x:.0f} {y:.0f}" for node, (x, y) in places.items()]
        + ["Works -280 -120", "Tower 1500 900"],
        "END": [],
    }
    text = "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
    (FOLDER / "town.inp").write_text(text, newline="\n")

    town = wntr.network.WaterNetworkModel(str(FOLDER / "town.inp"))
    for _, junction in town.junctions():
        junction.demand_timeseries_list[0].base_value *= rng.lognormal(0, 0.25)
    flows = wntr.sim.WNTRSimulator(town).run_sim().link["flowrate"]
    table = pd.DataFrame({f"{h:02}:00": 1000 * flows.loc[3600 * h] for h in (3, 7, 13, 19)})
    meters = table.iloc[::4].round(1).rename_axis("Pipe").reset_index()
    meters.loc[3, "13:00"] = np.nan
    meters.to_excel(FOLDER / "meters.xlsx", index=False, sheet_name="Meters")

    town.reset_initial_values()
    town.add_pattern("steady", [1.0])
    town.get_node("J14").add_demand(0.009, "steady")
    leaking = wntr.sim.WNTRSimulator(town).run_sim()
    rows = []
    for hour in (3, 7, 13, 19):
        time, flow = f"{hour:02}:00", 1000 * leaking.link["flowrate"].loc[3600 * hour]
        pressure = leaking.node["pressure"].loc[3600 * hour]
        rows += [(pipe, time, flow[pipe], np.nan) for pipe in [*meters["Pipe"], "P34"]]
        rows += [(node, time, np.nan, pressure[node]) for node in ("J4", "J15", "J18")]
    save(pd.DataFrame(rows, columns=["id", "time", "flow", "pressure"]).round(2), "leaking.csv")
    return table


def power(rng):
    """A small grid, and meters on it at a time when its loads are a fifth above the case's."""
    loads = np.array([0, 0, 45, 70, 30, 55, 0, 60, 40])
    lines = [(1, 3, 6, 150), (1, 7, 5, 150), (2, 5, 6, 120), (2, 9, 8, 100), (3, 4, 11, 60)]
    lines += [(4, 5, 12, 60), (5, 6, 10, 60), (6, 7, 9, 60), (7, 8, 7, 60), (8, 9, 14, 60)]
    lines += [(4, 7, 13, 60), (6, 9, 16, 60)]

    def write(loads):
        kinds, outputs = [3, 2] + [1] * 7, {1: 170, 2: 130}
        matrices = {
            "bus": [
                (bus + 1, kinds[bus], load, round(0.2 * load), 0, 0, 1, 1, 0, 110, 1, 1.1, 0.9)
                for bus, load in enumerate(loads)
            ],
            "gen": [(bus, mw, 0, 150, -150, 1.04, 100, 1, 300, 0) for bus, mw in outputs.items()],
            "branch": [
                (start, end, x / 500, x / 100, 0.02, rating, 0, 0, 0, 0, 1, -360, 360)
                for start, end, x, rating in lines
            ],
        }
        text = "function mpc = grid\nmpc.version = '2';\nmpc.baseMVA = 100;\n"
        for name, rows in matrices.items():
            text += f"mpc.{name} = [\n"
            text += "".join(f"  {' '.join(map(str, row))};\n" for row in rows) + "];\n"
        (FOLDER / "grid.m").write_text(text, newline="\n")

    write(loads * rng.normal(1.2, 0.08, loads.size))
    flow = read_network(FOLDER / "grid.m").problem.physics.refined
    write(loads)
    metered = np.array([1, 2, 3, 6, 10])
    readings = rng.normal(flow[metered - 1], 0.5).round(1)
    save(pd.DataFrame({"branch": metered, "flow (MW)": readings}), "scada.csv")
    return flow


def mains(rng):
    """A tree of mains, so each carries what the districts beyond it draw."""
    ends = (
        "works-hill hill-north hill-bridge bridge-east bridge-ring ring-south ring-mill mill-port"
    )
    tree = nx.DiGraph(links := [pair.split("-") for pair in ends.split()])
    pipes = pd.DataFrame(links, columns=["from", "to"]).rename(lambda row: f"M{row + 1}")
    save(pipes.reset_index(names="id"), "mains.csv")

    times = pd.date_range("2025-03-03", periods=14 * 24, freq="h")
    sizes = pd.Series({"north": 22, "east": 35, "south": 18, "mill": 9, "port": 14})
    hour = times.hour.to_numpy() - 2 * (times.weekday >= 5)
    usual = 0.45 + np.exp(-(((hour - 7.5) / 2.2) ** 2)) + 0.8 * np.exp(-(((hour - 18) / 3.5) ** 2))
    weather = (
        pd.DataFrame(rng.normal(0, 0.25, (len(times), 6))).ewm(halflife=6).mean().clip(-0.2, 0.2)
    )
    factors = np.exp(weather.to_numpy()[:, :1] + weather.to_numpy()[:, 1:])
    demand = pd.DataFrame(usual[:, None] * factors, times, sizes.index) * sizes

    beyond = {
        pipe: sizes.index.isin([end, *nx.descendants(tree, end)])
        for pipe, end in pipes["to"].items()
    }
    log = pd.DataFrame({pipe: demand @ beyond[pipe] for pipe in ("M1", "M2", "M3", "M5", "M6")})
    log *= rng.normal(1, 0.01, log.shape)
    log.loc["2025-03-14":, "M6"] = log.at[pd.Timestamp("2025-03-13 23:00"), "M6"]
    log = log.mask(rng.random(log.shape) < 0.08)
    log.loc["2025-03-07":"2025-03-08", "M2"] = np.nan
    stamps = pd.Index(times.strftime("%Y-%m-%d %H:%M"), name="time")
    save(log.set_axis(stamps).round(1).reset_index(), "loggers.csv")
    drawn = pd.DataFrame({"node": "mill", "time": stamps, "demand": demand["mill"].to_numpy()})
    save(drawn.round(1), "mill.csv")


def market(rng):
    """Growers deal with traders and seldom with each other; shops deal mostly with shops."""
    roles = ["grower", "trader", "shop"]
    sizes = [60, 30, 60]
    rates = [[0.004, 0.12, 0.006], [0.12, 0.01, 0.03], [0.006, 0.03, 0.07]]
    trades = nx.stochastic_block_model(sizes, rates, seed=int(rng.integers(2**31)))
    names = np.array([f"firm{number + 1:03}" for number in rng.permutation(sum(sizes))])
    pairs = sorted(map(tuple, names[np.array(trades.edges)]))
    save(pd.DataFrame([*pairs, ("firm151", "firm152")], columns=["source", "target"]), "trades.csv")
    table = pd.DataFrame({"node": names, "label": np.repeat(roles, sizes)}).iloc[
        [node for node in trades if trades.degree[node]]
    ]
    save(table.sample(24, random_state=rng).sort_values("node"), "roles.csv")
    role = np.repeat(np.arange(3), sizes)
    profiles = pd.DataFrame(
        {
            "node": names,
            "staff": np.ceil(rng.lognormal(np.array([1.0, 2.5, 1.8])[role], 0.6)),
            "hectares": rng.lognormal(np.array([3.0, 0.0, -1.5])[role], 1.0).round(1),
            "region": rng.choice(["north", "south", "coast"], role.size),
        }
    ).iloc[table.index]
    lone = pd.DataFrame([("firm151", 2, 35.0, "north"), ("firm152", 7, 0.2, "north")])
    profiles = pd.concat([profiles, lone.set_axis(profiles.columns, axis="columns")])
    profiles["staff"] = profiles["staff"].mask(rng.random(len(profiles)) < 0.1).astype("Int64")
    save(profiles.sort_values("node"), "profiles.csv")
    return table


def quotes(rng):
    """Quotes that scatter about consistent rates by a third of their spread."""
    dollars = {"AUD": 0.66, "CAD": 0.73, "CHF": 1.12, "EUR": 1.08, "GBP": 1.27, "USD": 1.0}
    rows = []
    for base, quote in combinations(dollars, 2):
        spread = rng.uniform(1e-4, 6e-4)
        mid = dollars[base] / dollars[quote] * np.exp(rng.uniform(-1, 1) * spread / 3)
        rows.append((base, quote, mid * (1 - spread / 2), mid * (1 + spread / 2)))
    save(pd.DataFrame(rows, columns=["base", "quote", "bid", "ask"]).round(6), "quotes.csv")


if __name__ == "__main__":
    for example in roads, street_map, water, power, mains, market, quotes:
        example(np.random.default_rng(0))
