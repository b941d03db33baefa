// Elements, and plots that zoom. Children that are strings become text nodes, so no name is ever parsed as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The range of some values, with a margin of at least `least`. */
function extent(values, least) {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const margin = Math.max(0.05 * (high - low), least);
  return [low - margin, high + margin];
}

function ticks([from, to], count, finest = 0) {
  const [low, high] = [Math.min(from, to), Math.max(from, to)];
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = Math.max(finest, [1, 2, 5, 10].map((k) => k * power).find((step) => (high - low) / step <= count));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => +((first + k) * step).toPrecision(9));
}

/** Labels beside their points. One that would cover a point or a label is left out until a zoom makes room. */
function labels(points) {
  const cell = (x, y) => `${x >> 2} ${y >> 2}`;
  const taken = new Set(points.map(({ x, y }) => cell(x, y)));
  return points.flatMap(({ x, y, label }) => {
    const width = 7 * label.length;
    for (const [left, top] of [[x + 5, y - 12], [x - 5 - width, y - 12], [x + 5, y + 2], [x - 5 - width, y + 2]]) {
      const cells = [];
      for (let a = left; a < left + width; a += 4) for (const b of [1, 5, 9]) cells.push(cell(a, top + b));
      if (cells.some((own) => taken.has(own))) continue;
      cells.forEach((own) => taken.add(own));
      return [svg("text", { class: "label", x: left, y: top + 9 }, label)];
    }
    return [];
  });
}

/**
 * `x` and `y` are axes: a `range` from left to right or bottom to top, a `title`, and for whole numbers their `name`.
 * `points` have x, y, class, tip and perhaps a label, and `lines` have x1, y1, x2, y2 and class.
 * `zoom` names the axes that dragging a box and Ctrl with the wheel change.
 */
function plot({ width, height, x, y, points, lines = [], zoom = "" }) {
  const [left, top, bottom] = [56, 8, 42];
  const size = [width - left - 14, height - top - bottom];
  const root = svg("svg", { class: zoom ? "plot zoomable" : "plot", viewBox: `0 0 ${width} ${height}`, role: "img" });
  root.setAttribute("aria-label", `${y.title} against ${x.title}`);
  let view = [x.range, y.range];
  const across = (value) => (size[0] * (value - view[0][0])) / (view[0][1] - view[0][0]);
  const down = (value) => (size[1] * (view[1][1] - value)) / (view[1][1] - view[1][0]);

  function draw() {
    const placed = points.map((point) => ({ ...point, x: across(point.x), y: down(point.y) }));
    const shown = placed.filter((point) => point.x >= 0 && point.x <= size[0] && point.y >= 0 && point.y <= size[1]);
    const [columns, rows] = [ticks(view[0], width / 75, x.name ? 1 : 0), ticks(view[1], height / 45)];
    const text = (kind, attributes, words) => svg("text", { class: kind, "text-anchor": "middle", ...attributes }, words);
    const line = (own) =>
      svg("line", { ...own, x1: across(own.x1), x2: across(own.x2), y1: down(own.y1), y2: down(own.y2) });
    const circle = (own) => svg("circle", { class: own.class, cx: own.x, cy: own.y, r: 3 }, svg("title", {}, own.tip));
    root.replaceChildren(
      svg("svg", { x: left, y: top, width: size[0], height: size[1] },
        columns.map((tick) => svg("line", { class: "rule", x1: across(tick), x2: across(tick), y2: size[1] })),
        rows.map((tick) => svg("line", { class: "rule", y1: down(tick), y2: down(tick), x2: size[0] })),
        lines.map(line), shown.map(circle), labels(shown.filter((point) => point.label))),
      svg("rect", { class: "frame", x: left, y: top, width: size[0], height: size[1] }),
      ...columns.map((tick) => text("tick", { x: left + across(tick), y: height - 26 }, x.name?.(tick) ?? `${tick}`)),
      ...rows.map((tick) => text("tick", { x: left - 6, y: top + down(tick) + 4, "text-anchor": "end" }, `${tick}`)),
      text("title", { x: left + size[0] / 2, y: height - 6 }, x.title),
      text("title", { transform: `translate(13 ${top + size[1] / 2}) rotate(-90)` }, y.title));
  }

  /** Where an event is, as shares of the two axes. */
  function shares(event) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(root.getScreenCTM().inverse());
    return [(point.x - left) / size[0], 1 - (point.y - top) / size[1]];
  }
  function narrow(part) {
    const narrowed = view.map(([from, to], axis) => part(axis).map((share) => from + share * (to - from)));
    if (narrowed.some(([from, to]) => Math.abs(to - from) < 1e-3 || Math.abs(to - from) > 1e7)) return;
    view = view.map((range, axis) => (zoom.includes("xy"[axis]) ? narrowed[axis] : range));
    draw();
  }
  let start = null;
  const box = svg("rect", { class: "selection" });
  const spanned = (event) => (axis) =>
    zoom.includes("xy"[axis]) ? [start[axis], shares(event)[axis]].sort((a, b) => a - b) : [0, 1];
  if (zoom) {
    fill(root, {
      pointerdown(event) {
        start = shares(event);
        root.setPointerCapture(event.pointerId);
      },
      pointermove(event) {
        if (!start) return;
        const [[x1, x2], [y1, y2]] = [0, 1].map(spanned(event));
        const place = { x: left + x1 * size[0], y: top + (1 - y2) * size[1] };
        root.append(fill(box, { ...place, width: (x2 - x1) * size[0], height: (y2 - y1) * size[1] }, []));
      },
      pointerup(event) {
        box.remove();
        if (start && [0, 1].map(spanned(event)).every(([from, to]) => to - from > 0.01)) narrow(spanned(event));
        start = null;
      },
      pointercancel() {
        box.remove();
        start = null;
      },
      wheel(event) {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        const [centre, factor] = [shares(event), event.deltaY < 0 ? 0.8 : 1.25];
        narrow((axis) => [0, 1].map((end) => centre[axis] + factor * (end - centre[axis])));
      },
      dblclick() {
        view = [x.range, y.range];
        draw();
      },
    }, []);
  }
  draw();
  return root;
}
