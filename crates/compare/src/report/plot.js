// Plots that pan, zoom, select and save themselves. All marks of one style are one path, which keeps large ones quick.

const COLOURS = ["#0b62a4", "#d2691e", "#1b8a5a", "#8e44ad", "#5b6577", "#b8860b"];
/** They are attributes, so a saved picture needs no style sheet. */
const STYLES = {
  gap: { fill: "#eceef2" },
  rule: { stroke: "#e6e9ee" },
  guide: { stroke: "#98a2b3" },
  link: { stroke: "#b8bfca" },
  band: { stroke: COLOURS[0], "stroke-opacity": 0.25, "stroke-width": 2.5 },
  flagged: { fill: COLOURS[0], "fill-opacity": 0.4 },
  predicted: { fill: COLOURS[0] },
  measured: { fill: "none", stroke: COLOURS[1], "stroke-width": 1.5 },
  outlier: { fill: "#b3261e" },
  ...Object.fromEntries(COLOURS.flatMap((colour, k) => [
    [`curve${k}`, { stroke: colour, "stroke-width": 1.5 }], [`dots${k}`, { fill: colour, "fill-opacity": 0.6 }],
  ])),
  related: { fill: "none", stroke: "#c99700", "stroke-width": 1.5 },
  selected: { fill: "none", stroke: "#1b1f27", "stroke-width": 2 },
};
const [LEFT, RIGHT, TOP, BOTTOM] = [54, 18, 8, 42];
const tip = html("div", { id: "tip", role: "tooltip", hidden: "" });
const circle = ({ x, y }, r) => `M${x} ${y}m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** The range of some values, with a margin of at least `least`. */
function extent(values, least) {
  if (!values.length) return [-least, least];
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const margin = Math.max(0.04 * (high - low), least);
  return [low - margin, high + margin];
}

function ticks([from, to], count, finest = 0) {
  const [low, high] = [Math.min(from, to), Math.max(from, to)];
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = Math.max(finest, [1, 2, 5, 10].map((k) => k * power).find((step) => (high - low) / step <= count));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => +((first + k) * step).toPrecision(9));
}

/** Labels beside their points. One that would cover something or cross the frame is left out until a zoom makes room. */
function labels(marks, [width, height]) {
  const columns = (width >> 2) + 2;
  const taken = new Uint8Array(columns * ((height >> 2) + 2));
  const cell = (x, y) => (y >> 2) * columns + (x >> 2);
  for (const { x, y } of marks) taken[cell(x, y)] = 1;
  return marks.flatMap(({ x, y, point: { label } }) => {
    const length = 6.8 * label?.length;
    const corners = label ? [[x + 5, y - 12], [x - 5 - length, y - 12], [x + 5, y + 2], [x - 5 - length, y + 2]] : [];
    for (const [left, top] of corners) {
      if (left < 0 || top < 0 || left + length > width || top + 11 > height) continue;
      const cells = [];
      for (let a = left; a < left + length; a += 4) cells.push(cell(a, top + 1), cell(a, top + 5), cell(a, top + 9));
      if (cells.some((own) => taken[own])) continue;
      cells.forEach((own) => (taken[own] = 1));
      return [svg("text", { class: "label", x: left, y: top + 9, textLength: length, lengthAdjust: "spacingAndGlyphs" }, label)];
    }
    return [];
  });
}

/**
 * `content` gives what is drawn, and is asked again when a key of `reads` changes:
 * - `x` and `y` are axes: a `range` from left to right or bottom to top, a `title`, and for whole numbers their `name`.
 *   An axis with a `key` pans and zooms, together with all that have the same one.
 * - `points` have x, y and a style, and perhaps a label and the `peaks` that they stand for.
 * - `lines` have x1, y1, x2, y2 and a style, and `gaps` are ranges of x.
 */
function plot({ name, height, reads = [], content, describe, isRelated }) {
  const root = svg("svg", { class: "plot", tabindex: 0, role: "application", "font-family": "sans-serif" });
  let [shown, size, marks] = [content(), [0, 0], []];
  const axes = () => [shown.x, shown.y];
  const view = () => axes().map((axis) => state[axis.key] ?? axis.range);
  const rings = ["related", "selected"].map((style) => svg("path", { class: style, ...STYLES[style] }));

  function highlight() {
    const isSelected = ({ point }) => point.peaks?.includes(state.peak);
    const related = marks.filter((mark) => mark.point.peaks && isRelated(mark.point.peaks[0]) && !isSelected(mark));
    [related, marks.filter(isSelected)].forEach((own, k) => fill(rings[k], { d: own.map((mark) => circle(mark, 6 + k)).join("") }));
  }

  function draw() {
    const width = figure.clientWidth;
    if (!width) return;
    const tall = Math.min(height, Math.max(width, 240));
    size = [width - LEFT - RIGHT, tall - TOP - BOTTOM];
    const [[x1, x2], [y1, y2]] = view();
    const across = (value) => Math.round((10 * size[0] * (value - x1)) / (x2 - x1)) / 10;
    const down = (value) => Math.round((10 * size[1] * (y2 - value)) / (y2 - y1)) / 10;
    const paths = Object.fromEntries(Object.keys(STYLES).map((style) => [style, []]));
    const [columns, rows] = [ticks([x1, x2], size[0] / 75 + 1, shown.x.name ? 1 : 0), ticks([y1, y2], size[1] / 40 + 1)];
    paths.rule.push(...columns.map((own) => `M${across(own)} 0V${size[1]}`), ...rows.map((own) => `M0 ${down(own)}H${size[0]}`));
    for (const [from, to] of shown.gaps ?? []) paths.gap.push(`M${across(from)} 0H${across(to)}V${size[1]}H${across(from)}Z`);
    for (const own of shown.lines ?? []) paths[own.style].push(`M${across(own.x1)} ${down(own.y1)}L${across(own.x2)} ${down(own.y2)}`);
    marks = shown.points.map((point) => ({ point, x: across(point.x), y: down(point.y) }));
    marks = marks.filter(({ x, y }) => x >= 0 && x <= size[0] && y >= 0 && y <= size[1]);
    const radius = marks.length > size[0] * size[1] / 400 ? 2 : 3;
    for (const mark of marks) paths[mark.point.style].push(circle(mark, radius));
    highlight();
    const text = (attributes, words) => svg("text", { fill: "#5b6577", "font-size": 12, "text-anchor": "middle", ...attributes }, words);
    const layers = Object.entries(paths).filter(([, own]) => own.length);
    fill(root, { width, height: tall, "aria-label": `${shown.y.title} against ${shown.x.title}` }).replaceChildren();
    fill(root, {}, [
      svg("rect", { width, height: tall, fill: "#fff" }),
      svg("svg", { x: LEFT, y: TOP, width: size[0], height: size[1], "font-size": 10.5 },
        layers.map(([style, own]) => svg("path", { class: style, d: own.join(""), ...STYLES[style] })), rings, labels(marks, size)),
      svg("rect", { class: "frame", x: LEFT, y: TOP, width: size[0], height: size[1], fill: "none", stroke: "#98a2b3" }),
      columns.map((own) => text({ class: "x", x: LEFT + across(own), y: tall - 26 }, shown.x.name?.(own) ?? `${own}`)),
      rows.map((own) => text({ class: "y", x: LEFT - 6, y: TOP + down(own) + 4, "text-anchor": "end" }, `${own}`)),
      text({ x: LEFT + size[0] / 2, y: tall - 6 }, shown.x.title),
      text({ transform: `translate(13 ${TOP + size[1] / 2}) rotate(-90)` }, shown.y.title),
    ]);
  }

  /** Shows the part of `start` between the two shares that `part` gives for each axis. */
  function move(part, start = view()) {
    const ranges = start.map(([from, to], axis) => part(axis).map((share) => from + share * (to - from)));
    const isSane = (range, k) => Math.abs(Math.log10((range[1] - range[0]) / (axes()[k].range[1] - axes()[k].range[0])) + 1) < 2;
    const changes = axes().flatMap((axis, k) => (axis.key && isSane(ranges[k], k) ? [[axis.key, ranges[k]]] : []));
    update(Object.fromEntries(changes));
  }
  const zoom = (factor, centre = [0.5, 0.5]) => move((axis) => [0, 1].map((end) => centre[axis] + factor * (end - centre[axis])));
  const pan = (by, start) => move((axis) => [by[axis], 1 + by[axis]], start);
  const reset = () => update(Object.fromEntries(axes().filter((axis) => axis.key).map((axis) => [axis.key, null])));

  /** Pans to the selected peak, if this plot has it out of sight. */
  function reveal() {
    const point = shown.points.find((own) => own.peaks?.includes(state.peak));
    const shares = point && view().map(([from, to], axis) => ([point.x, point.y][axis] - from) / (to - from));
    if (shares?.some((share) => share < 0 || share > 1)) pan(shares.map((share) => share - 0.5));
  }

  function pixels({ clientX, clientY }) {
    const { left, top } = root.getBoundingClientRect();
    return [clientX - left - LEFT, clientY - top - TOP];
  }
  const sharesOf = (event) => [pixels(event)[0] / size[0], 1 - pixels(event)[1] / size[1]];
  function nearest(event) {
    const [x, y] = pixels(event);
    const distance = (mark) => (mark.point.peaks ? Math.hypot(mark.x - x, mark.y - y) : Infinity);
    const best = marks.reduce((a, b) => (distance(b) < distance(a) ? b : a), { point: {} });
    return distance(best) < 10 ? best.point : null;
  }
  function step(by) {
    const own = [...new Set(shown.points.filter((point) => point.peaks).map((point) => point.peaks.at(-1)))];
    const current = shown.points.find((point) => point.peaks?.includes(state.peak))?.peaks.at(-1);
    if (own.length) update({ peak: own.at((Math.max(own.indexOf(current), Math.min(-by, 0)) + by) % own.length) });
  }

  let drag = null;
  const box = svg("rect", { fill: COLOURS[0], "fill-opacity": 0.15 });
  const spanned = (event) => (axis) => (axes()[axis].key ? [drag.from[axis], sharesOf(event)[axis]].sort((a, b) => a - b) : [0, 1]);
  const keys = {
    ArrowLeft: () => pan([-0.15, 0]), ArrowRight: () => pan([0.15, 0]), ArrowUp: () => pan([0, 0.15]), ArrowDown: () => pan([0, -0.15]),
    "+": () => zoom(0.7), "=": () => zoom(0.7), "-": () => zoom(1 / 0.7), 0: reset, n: () => step(1), p: () => step(-1),
  };
  fill(root, {
    pointerdown(event) {
      if (event.button) return;
      drag = { from: sharesOf(event), view: view(), isBox: event.shiftKey, hasMoved: false };
      root.setPointerCapture(event.pointerId);
    },
    pointermove(event) {
      const point = drag ? null : nearest(event);
      tip.hidden = !point;
      if (point) {
        tip.textContent = point.peaks.map(describe).join("\n");
        const left = Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20));
        Object.assign(tip.style, { left: `${left}px`, top: `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px` });
      }
      if (!drag) return;
      const by = sharesOf(event).map((share, axis) => drag.from[axis] - share);
      drag.hasMoved ||= by.some((share, axis) => Math.abs(share * size[axis]) > 4);
      if (!drag.hasMoved) return;
      if (!drag.isBox) return pan(by, drag.view);
      const [[x1, x2], [y1, y2]] = [0, 1].map(spanned(event));
      root.append(fill(box, { x: LEFT + x1 * size[0], y: TOP + (1 - y2) * size[1], width: (x2 - x1) * size[0], height: (y2 - y1) * size[1] }));
    },
    pointerup(event) {
      box.remove();
      if (drag?.isBox && drag.hasMoved) move(spanned(event));
      else if (drag && !drag.hasMoved && nearest(event)) update({ peak: nearest(event).peaks.at(-1) });
      drag = null;
    },
    pointercancel: () => (drag = box.remove()),
    pointerleave: () => (tip.hidden = true),
    wheel(event) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(event.deltaY < 0 ? 0.8 : 1.25, sharesOf(event));
    },
    dblclick: reset,
    keydown(event) {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    },
  });

  const tools = [
    button("+", "zoom in", keys["+"]), button("−", "zoom out", keys["-"]), button("all", "show all", reset),
    button("SVG", "save as SVG", () => saveSvg(name, root)), button("PNG", "save as PNG", () => savePng(name, root)),
  ];
  const figure = html("figure", { "data-name": name }, html("div", { class: "tools" }, tools), root);
  watch(reads, () => ((shown = content()), draw()));
  watch(["peak"], () => (reveal(), highlight()));
  watch(axes().map((axis) => axis.key), draw);
  let drawn = 0;
  const fit = () => figure.clientWidth !== drawn && ((drawn = figure.clientWidth), draw());
  addEventListener("resize", fit);
  watch(["ready"], fit);
  return figure;
}
