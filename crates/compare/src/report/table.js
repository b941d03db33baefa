// Tables that sort by a click on a heading, and hold only the rows that are in sight.

const ROW = 26;
const IN_SIGHT = 40;

/**
 * A column has a `title` and a row's `value`. It may have the `digits` of a number, and a `key` to sort by.
 * `rows` is asked again when a key of `reads` changes. With `peakOf`, a row selects a peak, and `kind` gives its class.
 */
function table({ name, columns, rows, reads = [], peakOf, kind = () => "" }) {
  const [body, count, sortKey] = [html("tbody"), html("span", { class: "faint", role: "status" }), `${name} order`];
  const aligned = (column) => ({ class: column.digits === undefined ? "" : "number" });
  const rounded = (column, row) => (column.digits === undefined ? column.value(row) : column.value(row)?.toFixed(column.digits));
  let [sorted, first] = [[], 0];

  function line(row) {
    const cells = columns.map((column) => html("td", aligned(column), rounded(column, row)));
    const link = peakOf ? { "aria-selected": peakOf(row) === state.peak, click: () => update({ peak: peakOf(row) }) } : {};
    return html("tr", { class: kind(row), ...link }, cells);
  }
  function draw() {
    first = Math.max(0, Math.min(Math.floor(scroll.scrollTop / ROW) - 10, sorted.length - IN_SIGHT));
    const own = sorted.slice(first, first + IN_SIGHT);
    body.replaceChildren(...own.map(line));
    [above, below].forEach((filler, k) => (filler.style.height = `${ROW * (k ? sorted.length - first - own.length : first)}px`));
  }
  function reveal() {
    const place = sorted.findIndex((row) => peakOf(row) === state.peak);
    const [top, room] = [place * ROW, scroll.clientHeight - 2 * ROW];
    if (place >= 0 && (top < scroll.scrollTop || top > scroll.scrollTop + room)) scroll.scrollTop = top - room / 2;
    draw();
  }
  function arrange() {
    const [index, sign] = state[sortKey] ?? [];
    sorted = rows();
    headings.forEach((heading, k) => heading.setAttribute("aria-sort", k !== index ? "none" : sign > 0 ? "ascending" : "descending"));
    if (columns[index]) {
      const { value, key = value } = columns[index];
      const keyed = sorted.map((row) => [(value(row) ?? "") === "", key(row), row]);
      sorted = keyed.sort((a, b) => a[0] - b[0] || sign * ((a[1] > b[1]) - (a[1] < b[1]))).map((own) => own[2]);
    }
    count.textContent = `${sorted.length} ${sorted.length === 1 ? "row" : "rows"}`;
    scroll.scrollTop = 0;
    draw();
  }
  function keydown(event) {
    const place = sorted.findIndex((row) => peakOf(row) === state.peak);
    const wanted = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: sorted.length - 1 }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    if (sorted[wanted]) update({ peak: peakOf(sorted[wanted]) });
  }
  function save() {
    const cell = (row) => (column) => (column.digits === undefined ? column.value(row) : rounded(column, row) && +rounded(column, row));
    saveCsv(name, [columns.map((column) => column.title), ...sorted.map((row) => columns.map(cell(row)))]);
  }

  const headings = columns.map((column, index) => {
    const click = () => update({ [sortKey]: [index, state[sortKey]?.[0] === index ? -state[sortKey][1] : 1] });
    return html("th", { scope: "col", ...aligned(column) }, html("button", { click }, column.title));
  });
  const [above, below] = [0, 1].map(() => html("tr", { "aria-hidden": true }));
  const scroll = html("div", { class: peakOf ? "scroll linked" : "scroll", tabindex: 0, role: "region", "aria-label": name },
    html("table", {}, html("thead", {}, html("tr", {}, headings), above), body, html("tfoot", {}, below)));
  fill(scroll, { scroll: () => Math.abs(scroll.scrollTop / ROW - 10 - first) > 4 && draw(), ...(peakOf && { keydown }) });
  arrange();
  watch([sortKey, ...reads], arrange);
  if (peakOf) watch(["peak", "ready"], reveal);
  return [scroll, html("div", { class: "tools" }, count, "\u00a0", button("CSV", "save as CSV", save))];
}
