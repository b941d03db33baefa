// Tables that sort by a click on a heading.

const PAGE = 500;

/**
 * A column has a `title` and a row's `value`. It may have the `digits` of a number, and a `key` to sort by.
 * `kind` gives a row's class.
 */
function table(columns, rows, kind = () => "") {
  const body = html("tbody");
  const more = html("button", { click: () => draw(body.children.length + 10 * PAGE) });
  const aligned = (column) => ({ class: column.digits === undefined ? "" : "number" });
  const cell = (column, value) =>
    html("td", aligned(column), column.digits === undefined ? value : value?.toFixed(column.digits).replace("-", "−"));
  function draw(count) {
    const line = (row) => html("tr", { class: kind(row) }, columns.map((column) => cell(column, column.value(row))));
    body.replaceChildren();
    fill(body, {}, rows.slice(0, count).map(line));
    more.hidden = count >= rows.length;
    more.textContent = `${count} of ${rows.length} rows: show more`;
  }
  const headings = columns.map((column, index) => {
    function click() {
      const order = headings[index].getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
      headings.forEach((heading) => heading.removeAttribute("aria-sort"));
      headings[index].setAttribute("aria-sort", order);
      const [key, sign] = [column.key ?? column.value, order === "ascending" ? 1 : -1];
      const empty = (row) => (column.value(row) ?? "") === "";
      rows = rows.toSorted((a, b) => empty(a) - empty(b) || sign * ((key(a) > key(b)) - (key(a) < key(b))));
      draw(PAGE);
    }
    return html("th", aligned(column), html("button", { click }, column.title));
  });
  draw(PAGE);
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headings)), body), more);
}
