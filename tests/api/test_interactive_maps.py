"""Use the interactive maps in a real browser: a Chromium or a Chrome on the PATH."""

import io
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from loopback import Reply, running_server
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from user_files import EXAMPLES, frame, graphfill

from graphfill import classify_nodes, fair_rates, impute_flows, select_nodes, select_sensors
from graphfill.api import maps

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chrome"])), None)
PLACES = pd.DataFrame({"node": list("abcd"), "x": [0, 100, 200, 100], "y": [0, 0, 0, 100]})
EDGES = frame("p,a,b,8000 / q,b,c,2500 / r,b,d,", "id,source,target,flow")
WIDTH, HEIGHT, PANEL = 1000, 600, 220


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs Chromium or Chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Visit:
    def __init__(self, page, path):
        self.page, self.errors, self.requests = page, [], []
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(path.as_uri())
        self.map = page.frames[-1]
        expect(self.map.locator("#legend div").first).to_be_visible(timeout=30_000)
        self.rest()

    def rest(self):
        self.map.evaluate(
            "new Promise((done) => setTimeout(() => requestAnimationFrame(done), 200))"
        )

    def ranges(self):
        return self.map.evaluate("""() => {
            const { x_range: x, y_range: y } = Bokeh.documents[0].roots()[0];
            return [x.start, x.end, y.start, y.end] }""")

    def on_screen(self, x, y):
        west, east, south, north = self.ranges()
        return (WIDTH - PANEL) * (x - west) / (east - west), HEIGHT * (north - y) / (north - south)

    def tip(self):
        rows = self.map.locator("#tip:visible tr").all_inner_texts()
        return dict(row.split("\t") for row in rows)

    def hover(self, x, y):
        self.page.mouse.move(*self.on_screen(x, y))
        return self.tip()

    def find(self, text):
        self.map.get_by_role("searchbox").fill(text)
        self.map.get_by_role("searchbox").press("Enter")
        self.rest()
        return self.tip()

    def key_at(self, x, y):
        """The legend's entry for the colour that lies there, or None."""
        place = tuple(map(int, self.on_screen(x, y)))
        colour = bytes(Image.open(io.BytesIO(self.page.screenshot())).getpixel(place)[:3]).hex()
        keys = self.map.locator(f'#legend div:has([stroke="#{colour}" i])').all_inner_texts()
        return keys[0] if keys else None


@pytest.fixture
def visit(browser, tmp_path):
    """Open a result's map. Afterwards, nothing has gone wrong, and no server was contacted."""
    context = browser.new_context(viewport={"width": WIDTH, "height": HEIGHT})
    visits = []

    def opened(result, **options):
        path = tmp_path / f"{len(visits)}.html"
        path.write_text(result, "utf-8") if isinstance(result, str) else result.plot(
            path, **options
        )
        visits.append((Visit(context.new_page(), path), options.get("basemap", "file:")))
        return visits[-1][0]

    yield opened
    context.close()
    for each, tiles in visits:
        assert not each.errors
        assert all(url.startswith(("file:", "data:", tiles.split("{")[0])) for url in each.requests)


def test_the_pointer_tells_of_an_edge_in_either_view_and_at_any_zoom(visit):
    result = impute_flows(EDGES, nodes=PLACES)
    seen = visit(result)
    assert seen.key_at(20, 0) == "7,000 or more"
    tip = seen.hover(20, 0)
    assert [tip[key] for key in ("Id", "From", "To", "Flow", "Status")] == [
        *"pab",
        "8,000",
        "given",
    ]
    assert "90% interval" not in tip
    assert seen.hover(50, 50) == {}

    seen.map.get_by_label("Uncertainty").click()
    expect(seen.map.locator("#heading")).to_have_text("Width of the 90% interval")
    seen.rest()
    assert seen.key_at(100, 40).endswith("or more")

    before = np.diff(seen.ranges())[0]
    seen.hover(100, 50)
    seen.page.mouse.wheel(0, -200)
    seen.rest()
    assert np.diff(seen.ranges())[0] < 0.8 * before
    tip, row = seen.hover(100, 45), result.table.iloc[2]
    shown = [float(end.replace(",", "")) for end in tip["90% interval"].split(" to ")]
    assert (tip["Id"], tip["Status"]) == ("r", "estimated")
    assert shown == pytest.approx([row["low"], row["high"]], rel=1e-3)

    seen.map.get_by_label("Show the whole map").click()
    assert np.diff(seen.ranges())[0] == pytest.approx(before)
    scale = seen.map.locator("#scale")
    length = float(scale.inner_text().removesuffix(" map units"))
    assert scale.bounding_box()["width"] == pytest.approx(length / before * (WIDTH - PANEL), abs=1)


def test_periods_are_stepped_through_in_order_of_time(visit):
    log = pd.DataFrame({"time": ["10:00", "8:00", "9:00"], "p": [30, 10, 20], "q": [3, 1, None]})
    seen = visit(impute_flows(EDGES.drop(columns="flow"), "flowssl", readings=log, nodes=PLACES))
    steps = []
    for _ in range(4):
        when = seen.map.locator("#when").inner_text()
        steps.append((when, seen.hover(20, 0)["Flow"], seen.hover(180, 0)["Status"]))
        seen.map.get_by_label("Later period").click()
    last = ("10:00", "30", "given")
    assert steps == [("8:00", "10", "given"), ("9:00", "20", "estimated"), last, last]


def test_sensors_classes_and_nodes_to_label_have_maps_too(visit):
    assert visit(select_sensors(EDGES, 1, nodes=PLACES)).hover(100, 80)["Rank"] == "1"
    labels = {"a": "shop", "c": "mill"}
    tip = visit(classify_nodes(EDGES, labels, "harmonic", nodes=PLACES)).hover(200, 0)
    assert tip == {"Node": "c", "Class": "mill", "Probability": "100%", "Status": "given"}
    plan = select_nodes(EDGES, labels, 1, "random", nodes=PLACES)
    assert visit(plan).find(plan.table["node"][0].upper())["Status"] == "chosen"


MARKUP = [
    "</script><script>window.ran=1</script>",
    "<img src=x onerror=window.ran=1>",
    "$$x$$ {{7*7}}",
]


def test_ids_stay_text_in_a_notebooks_frame(visit):
    one, two, three = MARKUP
    result = classify_nodes([(one, two), (two, "007"), ("007", "北京")], {one: two, "007": three})
    seen = visit(f"<meta charset=utf-8>{result._repr_html_()}")
    assert seen.map is not seen.page.main_frame
    assert [seen.find(node)["Node"] for node in (one, "007", "北京")] == [one, "007", "北京"]
    assert seen.find(one)["Class"] == two
    assert not any(each.evaluate("window.ran") for each in seen.page.frames)


def test_an_edge_is_found_by_its_name_or_else_by_a_part_of_it(visit):
    names = ["Mill Lane East", "Mill Lane", "High Street"]
    seen = visit(impute_flows(EDGES.assign(name=names), "zerofill", nodes=PLACES))
    assert [seen.find(text).get("Id") for text in ("mill lane", "high", "low road")] == [
        "q",
        "r",
        None,
    ]


def test_titles_and_periods_stay_text(visit):
    log = pd.DataFrame({"id": "p", "period": MARKUP, "flow": 5})
    result = impute_flows(EDGES.drop(columns="flow"), "zerofill", readings=log)
    seen = visit(result, title=" ".join(MARKUP))
    assert seen.page.title() == seen.map.locator("h1").inner_text() == " ".join(MARKUP)
    assert seen.map.locator("#when").inner_text() == MARKUP[0]
    assert not seen.map.evaluate("window.ran")


def test_a_large_map_moves_as_a_snapshot_and_is_then_drawn_anew(visit):
    number = np.arange(160 * 160).reshape(160, 160)
    source = np.append(number[:-1], number[:, :-1])
    edges = pd.DataFrame({"source": source, "target": np.append(number[1:], number[:, 1:])})
    places = pd.DataFrame({"node": number.ravel()}).eval("x = node % 160\ny = node // 160")
    edges["flow"] = np.where(edges.eval("source // 160 == 80 and target == source + 1"), 9, None)
    seen = visit(impute_flows(edges, "zerofill", nodes=places))

    def darkest_row():
        picture = np.asarray(Image.open(io.BytesIO(seen.page.screenshot())).convert("L"))
        return picture[:-50, 300:500].mean(axis=1).argmin()

    before = darkest_row()
    seen.page.mouse.move(400, 200)
    seen.page.mouse.down()
    seen.page.mouse.move(400, 320, steps=4)
    assert darkest_row() == pytest.approx(before + 120, abs=1)
    seen.page.mouse.up()
    seen.rest()
    assert darkest_row() == pytest.approx(before + 120, abs=1)
    assert seen.hover(30.5, 80)["From"] == str(80 * 160 + 30)


def test_only_a_base_map_contacts_its_server(visit):
    result = impute_flows(EXAMPLES / "streets.geojson", "flowssl", readings=EXAMPLES / "sites.csv")
    Image.new("RGB", (256, 256), "red").save(tile := io.BytesIO(), "png")
    with running_server() as server:
        reply = Reply(tile.getvalue(), headers={"Access-Control-Allow-Origin": "*"})
        server.replies = SimpleNamespace(get=lambda *_: [reply])  # Whichever tile is asked for.
        seen = visit(result)
        seen.map.evaluate("(url) => fetch(url).catch(() => {})", server.url("0/0/0.png"))
        assert not server.requests
        seen.errors.clear()  # The browser's refusal of that request.

        seen = visit(result, basemap=server.url("{z}/{x}/{y}.png"))
        seen.rest()
        red, green, _ = Image.open(io.BytesIO(seen.page.screenshot())).getpixel((60, 20))[:3]
        ranges = np.array(seen.ranges())
        seen.page.close()  # Or it would fetch more tiles from a server that is gone.
    zoom, column, row = map(int, server.requests[-1][1:-4].split("/"))
    west, east, south, north = ranges / (2 * np.pi * 6378137) * 2**zoom
    assert red > green + 100
    assert west - 2 < column - 2 ** (zoom - 1) < east + 2
    assert south - 2 < 2 ** (zoom - 1) - row < north + 2


def test_a_page_holds_no_column_but_ids_and_names():
    page = impute_flows(EDGES.assign(Name="High St", owner="secret"), "zerofill").explore().html
    assert "High St" in page
    assert "secret" not in page


def test_the_command_writes_a_page(tmp_path):
    arguments = "sensors", EXAMPLES / "town.inp", "--budget", 2, "--title", "Meters", "--plot"
    assert graphfill(*arguments, tmp_path / "map.HTML").code == 0
    assert "<title>Meters</title>" in (tmp_path / "map.HTML").read_text("utf-8")
    assert ".html map" in graphfill(*arguments, tmp_path / "a.png", "--basemap", "CartoDB").error


def test_what_cannot_be_a_page_is_refused(tmp_path, monkeypatch):
    result = impute_flows(EDGES, "zerofill", nodes=PLACES)
    with pytest.raises(ValueError, match="where on Earth"):
        result.explore(basemap="CartoDB.Positron")
    with pytest.raises(ValueError, match="no base map"):
        impute_flows(EDGES, "zerofill", nodes=PLACES, crs="EPSG:3857").explore(basemap="Atlantis")
    with pytest.raises(ValueError, match="only a map"):
        fair_rates(EXAMPLES / "quotes.csv").plot(tmp_path / "rates.html")
    monkeypatch.setattr(maps, "MOST_ON_A_PAGE", 3)
    with pytest.raises(ValueError, match="at most 3 edges"):
        result.plot(tmp_path / "map.html")
    assert not list(tmp_path.iterdir())
