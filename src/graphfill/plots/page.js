// The body of a function that Bokeh calls once the page is ready. Its arguments are the plot, its
// renderers, the scene and the name of the first view: see interactive.py.

const MOST_REDRAWN_IN_MOTION = 3000; // With more in view, a snapshot moves in their place.
const REST = 150; // Milliseconds without motion, after which the map is drawn anew.
const EDGES_PER_PATH = 200;
const REACH = 12; // Pixels within which the pointer picks an edge or a node.
const MOST_ARROWS = 600;
const MOST_NUMBERS = 30;
const SHORTEST_WITH_ARROW = 36;
const SYMBOLS = {
  circle: "M-1 0A1 1 0 0 0 1 0A1 1 0 0 0-1 0z",
  x: "M-.7-.7L.7.7M-.7.7L.7-.7",
  square: "M-1-1H1V1H-1z",
  inverted_triangle: "M-1-.6H1L0 1.1z",
  diamond: "M0-1L.7 0 0 1-.7 0z",
  hex: "M1 0L.5.87H-.5L-1 0-.5-.87H.5z",
  star: "M0-1L.22-.31H.95L.36.12.59.81 0 .38-.59.81-.36.12-.95-.31H-.22z",
};

const element = (id) => document.getElementById(id);
const main = document.querySelector("main");
const { x_range: across, y_range: up } = plot;
const { origin, points, sideways, starts } = scene;
const counts = {
  nodes: scene.nodes.length / 2,
  edges: starts.length - 1,
  lines: starts.length - 1,
};

let view = scene.views.find((each) => each.name === firstView);
let period = 0;
let drawn = []; // What the pointer can pick: an item's number, with its path or its place.
let found = null;
let resting = null;
let zoom = 1;

// Values have a row for each period, or one for all.
const current = (values, on, item) => values[(period * counts[on] + item) % values.length];
const pixel = () => (across.end - across.start) / main.clientWidth;
const centre = () => [across, up].map((range) => (range.start + range.end) / 2);
const wholeMap = () =>
  1.1 * Math.max(scene.extent[0] / main.clientWidth, scene.extent[1] / main.clientHeight) || 1;
const placeOf = (on, item) => origin.map((start, axis) => start + scene[on][2 * item + axis]);

function fill(renderer, rows) {
  const source = renderer.data_source;
  const names = Object.keys(source.data);
  source.data = Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name])]));
}

// Drawing

function frame([x, y], size) {
  const [right, top] = [(size * main.clientWidth) / 2, (size * main.clientHeight) / 2];
  across.setv({ start: x - right, end: x + right });
  up.setv({ start: y - top, end: y + top });
}

function pathOf(edge, shift) {
  const [xs, ys] = [[], []];
  for (let at = 2 * starts[edge]; at < 2 * starts[edge + 1]; at += 2) {
    xs.push(origin[0] + points[at] + shift * sideways[at]);
    ys.push(origin[1] + points[at + 1] + shift * sideways[at + 1]);
  }
  return { xs, ys };
}

function markerOf(look, [x, y], growth = 1, angle = 0) {
  const size = look.size * growth;
  const isCross = look.marker === "x";
  const [line_color, line_width] = isCross
    ? [look.colour, 3]
    : [look.ring, Math.min(size / 6, 1.2)];
  return {
    x,
    y,
    size,
    angle,
    marker: look.marker,
    fill_color: look.colour,
    line_color,
    line_width,
  };
}

function labelOf(text, [x, y], offset, look) {
  return { text, x, y, x_offset: offset, y_offset: -offset, ...look };
}

// An arrowhead at 70% of the way, if the line is long enough to bear one.
function arrowOn({ xs, ys, look, width }, sign, unit) {
  const steps = xs.slice(1).map((x, at) => Math.hypot(x - xs[at], ys[at + 1] - ys[at]));
  const length = steps.reduce((sum, step) => sum + step);
  if (!(length > SHORTEST_WITH_ARROW * unit)) return [];
  let [at, left] = [0, (0.5 + 0.2 * sign) * length];
  while (left > steps[at]) left -= steps[at++];
  const [east, north] = [(xs[at + 1] - xs[at]) / steps[at], (ys[at + 1] - ys[at]) / steps[at]];
  const head = { colour: look.colour, ring: "white", marker: "triangle", size: 7 + 1.5 * width };
  const angle = Math.atan2(sign * north, sign * east) - Math.PI / 2;
  return [markerOf(head, [xs[at] + left * east, ys[at] + left * north], 1, angle)];
}

function draw() {
  const unit = pixel();
  const margin = 20 * unit;
  const [west, east] = [across.start - margin, across.end + margin];
  const [south, north] = [up.start - margin, up.end + margin];
  const isInView = ([x, y]) => x > west && x < east && y > south && y < north;
  // Whether the box around an edge reaches past all four sides, and so into the view.
  const mayBeInView = (edge) => {
    let sides = 0;
    for (let at = 2 * starts[edge]; at < 2 * starts[edge + 1]; at += 2) {
      const x = origin[0] + points[at];
      const y = origin[1] + points[at + 1];
      sides |= (x > west) | ((x < east) << 1) | ((y > south) << 2) | ((y < north) << 3);
    }
    return sides === 0b1111;
  };
  // Closer in, fine lines grow to those of a small network.
  zoom = wholeMap() / unit;
  const growth = Math.max(1, Math.min(Math.sqrt(zoom), 1.8 / scene.pen));
  const rows = { line: [], dashes: [], arrows: [], markers: [], labels: [] };
  drawn = [];

  function addLines(look, edges) {
    const width = look.size * growth;
    edges.filter(mayBeInView).forEach((item, number) => {
      const path = pathOf(item, (width + scene.gap) * unit);
      if (number % EDGES_PER_PATH === 0) {
        rows[look.marker].push({ xs: [], ys: [], line_color: look.colour, line_width: width });
      }
      const { xs, ys } = rows[look.marker].at(-1);
      path.xs.forEach((x, at) => (xs.push(x), ys.push(path.ys[at])));
      xs.push(NaN);
      ys.push(NaN);
      drawn.push({ on: "edges", item, width, look, xs: path.xs, ys: path.ys });
    });
  }

  function addMarkers(look, items, on) {
    const grown = look.size < 9 ? Math.min(growth, 11 / look.size) : 1;
    for (const item of items) {
      const [x, y] = placeOf(on, item);
      if (!isInView([x, y])) continue;
      rows.markers.push(markerOf(look, [x, y], grown));
      if (on === "nodes")
        drawn.push({ on, item, width: look.size * grown, xs: [x, x], ys: [y, y] });
    }
  }

  for (const layer of [view, ...scene.marks]) {
    const items = layer.looks.map(() => []);
    for (let item = 0; item < counts[layer.on]; item++) {
      items[current(layer.look, layer.on, item)]?.push(item);
    }
    const add = layer.on === "lines" ? addLines : addMarkers;
    layer.looks.forEach((look, number) => add(look, items[number], layer.on));
  }
  if (scene.direction && drawn.length <= MOST_ARROWS) {
    rows.arrows = drawn.flatMap((each) => {
      const sign = each.on === "edges" && current(scene.direction, "edges", each.item);
      return sign ? arrowOn(each, sign, unit) : [];
    });
  }
  scene.nodeNames.forEach((text, node) => {
    const look = { text_color: scene.ink, background_fill_color: "#fffc", text_align: "left" };
    rows.labels.push(labelOf(text, placeOf("nodes", node), 9, look));
  });
  // The best in view are numbered, unless they would cover a better one.
  const numbered = [];
  scene.ranked.forEach((item, rank) => {
    const [x, y] = placeOf(scene.subject, item);
    const isTaken = numbered.some(
      (at) => Math.hypot(at[0] - x, at[1] - y) < scene.badge.size * unit,
    );
    if (isTaken || numbered.length === MOST_NUMBERS || !isInView([x, y])) return;
    numbered.push([x, y]);
    rows.markers.push(markerOf(scene.badge, [x, y], rank < 99 ? 1 : 1.3));
    const look = { text_color: "white", background_fill_color: null, text_align: "center" };
    rows.labels.push(labelOf(`${rank + 1}`, [x, y], 0, look));
  });

  fill(lines, rows.line);
  fill(dashes, rows.dashes);
  fill(markers, [...rows.arrows, ...rows.markers]);
  fill(labels, rows.labels);
  showSnapshot(false);
  pick(found && drawn.find((it) => it.on === scene.subject && it.item === found.item));
}

function showSnapshot(isShown) {
  snapshot.visible = isShown;
  for (const renderer of [lines, dashes, markers, labels]) renderer.visible = !isShown;
}

// Where the last frame lay, since the ranges have moved on by the time that they tell of it.
let painted = null;
const plotView = Bokeh.index.get_one(plot);
plotView.repainted.connect(() => {
  painted = { x: across.start, y: up.start, dw: across.end - across.start, dh: up.end - up.start };
});

function takeSnapshot() {
  const { canvas, ctx } = plotView.canvas_view.primary;
  const { data } = ctx.getImageData(0, 0, canvas.width, canvas.height);
  const { Uint32NDArray } = Bokeh.require("core/util/ndarray");
  const image = new Uint32NDArray(data.buffer, [canvas.height, canvas.width]);
  fill(snapshot, [{ image, ...painted }]);
  showSnapshot(true);
}

function moved() {
  clearTimeout(resting);
  pick(null);
  const isHeavy = painted && (snapshot.visible || drawn.length > MOST_REDRAWN_IN_MOTION);
  if (isHeavy && !snapshot.visible) takeSnapshot();
  resting = setTimeout(draw, isHeavy ? REST : 0);
  drawScale();
}

function drawScale() {
  const perPixel = pixel() * (scene.metres ?? 1);
  const decade = 10 ** Math.floor(Math.log10(150 * perPixel));
  const length =
    decade * [5, 2, 1].find((times) => times === 1 || times * decade <= 150 * perPixel);
  const [amount, unit] = length >= 1000 ? [length / 1000, "km"] : [length, "m"];
  const scale = element("scale");
  scale.textContent = scene.metres ? `${spell(amount)} ${unit}` : `${spell(length)} map units`;
  scale.style.width = `${length / perPixel}px`;
  scale.hidden = !scene.isMap;
}

function drawLegend() {
  const svg = (name, attributes) => {
    const shape = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const pair of Object.entries(attributes)) shape.setAttribute(...pair);
    return shape;
  };
  const keys = view.keys.map((look) => {
    const { line_color, line_width } = markerOf(look, [0, 0]);
    const shape =
      look.marker in SYMBOLS
        ? {
            d: SYMBOLS[look.marker],
            transform: `scale(${look.size / 2})`,
            fill: look.colour ?? "none",
            stroke: line_color ?? "none",
            "stroke-width": (2 * line_width) / look.size,
          }
        : {
            d: "M-14 0H14",
            stroke: look.colour,
            "stroke-width": look.size,
            "stroke-dasharray": look.marker === "dashes" ? 4 : 0,
          };
    const [row, symbol] = [document.createElement("div"), svg("svg", { viewBox: "-14 -9 28 18" })];
    symbol.append(svg("path", shape));
    row.append(symbol, look.label);
    return row;
  });
  element("heading").textContent = view.title;
  element("legend").replaceChildren(...keys);
}

// The pointer. Users' text enters the page as text nodes only.

function spell(number) {
  const digits = Math.min(7, Math.max(4, Math.floor(Math.log10(Math.abs(number))) + 1));
  return number.toLocaleString("en", { maximumSignificantDigits: digits });
}

function told({ values, upper, words, unit }, item) {
  const [value, high] = [values, upper].map((each) => each && current(each, scene.subject, item));
  if (words.length) return words[value] ?? "";
  if (Number.isNaN(value)) return "";
  const amount = upper ? `${spell(value)} to ${spell(high)}` : spell(value);
  return amount + (unit.startsWith("%") ? unit : ` ${unit}`).trimEnd();
}

function distance({ xs, ys }, x, y) {
  let least = Infinity;
  for (let at = 1; at < xs.length; at++) {
    const [east, north] = [xs[at] - xs[at - 1], ys[at] - ys[at - 1]];
    const [dx, dy] = [x - xs[at - 1], y - ys[at - 1]];
    const share = Math.min(
      1,
      Math.max(0, (dx * east + dy * north) / (east ** 2 + north ** 2) || 0),
    );
    least = Math.min(least, (dx - share * east) ** 2 + (dy - share * north) ** 2);
  }
  return Math.sqrt(least);
}

function nearest(x, y) {
  let [best, least] = [null, REACH * pixel()];
  for (const each of drawn) {
    const gap = each.on === scene.subject ? distance(each, x, y) : Infinity;
    if (gap <= least) [best, least] = [each, gap];
  }
  return best;
}

function pick(shape, left = main.clientWidth / 2, top = main.clientHeight / 2) {
  const tip = element("tip");
  const onScreen = (x, at) =>
    `${(x - across.start) / pixel()},${(up.end - shape.ys[at]) / pixel()}`;
  element("picked").setAttribute("points", shape?.xs.map(onScreen).join(" ") ?? "");
  element("picked").setAttribute("stroke-width", (shape?.width ?? 0) + 9);
  tip.hidden = !shape;
  if (!shape) return;
  tip.replaceChildren();
  for (const fact of scene.facts) {
    const text = told(fact, shape.item);
    if (!text) continue;
    const row = tip.insertRow();
    row.appendChild(document.createElement("th")).textContent = fact.label;
    row.insertCell().textContent = text;
  }
  const beside = (at, size, room) =>
    `${at + size + 20 < room ? at + 14 : Math.max(0, at - size - 14)}px`;
  tip.style.left = "0";
  tip.style.left = beside(left, tip.offsetWidth, main.clientWidth);
  tip.style.top = beside(top, tip.offsetHeight, main.clientHeight);
}

function point({ clientX: left, clientY: top, buttons }) {
  if (buttons || snapshot.visible) return;
  found = null;
  pick(nearest(across.start + left * pixel(), up.end - top * pixel()), left, top);
}

// The next edge or node with such an id or name, so that Enter steps through all of them.
function find(isWanted) {
  const [count, after] = [counts[scene.subject], found?.item ?? -1];
  for (const { values, words } of scene.facts.filter((fact) => fact.words.some(isWanted))) {
    for (let step = 1; step <= count; step++) {
      const item = (after + step) % count;
      const place = placeOf(scene.subject, item);
      if (!isWanted(words[current(values, scene.subject, item)] ?? "") || Number.isNaN(place[0]))
        continue;
      found = { item };
      frame(place, Math.min(pixel(), wholeMap() / Math.max(1, Math.sqrt(count) / 15)));
      draw();
      return true;
    }
  }
  return false;
}

// The controls

function showPeriod(number) {
  element("period").value = number;
  period = element("period").valueAsNumber;
  element("when").textContent = scene.periods[period];
  draw();
}

for (const button of document.getElementsByName("view")) {
  button.checked = button.value === view.name;
  button.onchange = () => {
    view = scene.views.find((each) => each.name === button.value);
    drawLegend();
    draw();
  };
}
element("period").oninput = ({ target }) => showPeriod(target.valueAsNumber);
element("closer").onclick = () => frame(centre(), pixel() / 2);
element("farther").onclick = () => frame(centre(), pixel() * 2);
element("whole").onclick = () => frame(origin, wholeMap());
element("earlier").onclick = () => showPeriod(period - 1);
element("later").onclick = () => showPeriod(period + 1);
element("find").oninput = ({ target }) => target.setCustomValidity("");
element("find").onkeydown = ({ key, target }) => {
  const text = target.value.trim().toLowerCase();
  if (key !== "Enter" || !text) return;
  const isFound =
    find((word) => word.toLowerCase() === text) ||
    find((word) => word.toLowerCase().includes(text));
  if (!isFound) pick((found = null));
  target.setCustomValidity(isFound ? "" : "Nothing on the map has this id or name.");
  target.reportValidity();
};
main.onpointermove = main.onpointerup = point;
main.onpointerleave = ({ pointerType }) => pointerType === "mouse" && !found && pick(null);

// A page may load out of sight, as in a notebook, and get its size later.
new ResizeObserver(() => {
  painted = null;
  if (main.clientWidth && main.clientHeight) frame(centre(), wholeMap() / zoom);
}).observe(main);
for (const range of [across, up]) {
  for (const end of [range.properties.start, range.properties.end]) end.change.connect(moved);
}
element("when").textContent = scene.periods[0] ?? "";
drawLegend();
