// The parts that the pages of shifts and of tensors share.

const note = (...words) => html("p", { class: "faint" }, words);
const section = (id, title, ...parts) => html("section", { id }, html("h2", {}, title), parts);
const swatch = (colour, words) => html("span", { class: "faint", style: `color: ${colour}` }, words);
const figure = (name, height, reads, content) => plot({ name, height, reads, content, describe, isRelated });

/** Each residue's place along the axis of the sequence, where missing residues and the ends of chains leave gaps. */
const [places, gaps] = [[], []];
residues.forEach((own, k) => {
  const step = k && residues[k - 1].chain === own.chain ? own.number - residues[k - 1].number : 6;
  places.push(k === 0 ? own.number : places[k - 1] + (own.bonded ? 1 : Math.min(Math.max(step, 2), 50)));
  if (k && !own.bonded) gaps.push([places[k - 1] + 0.5, places[k] - 0.5]);
});
const residueAt = new Map(places.map((place, k) => [place, k]));
const sequenceAxis = {
  title: "residue", key: "stretch", range: extent(peaks.map((peak) => places[peak.residue]), 1),
  name: (place) => (residueAt.has(place) ? residueName(residueAt.get(place)) : ""),
};

const number = (title, digits, value) => ({ title, digits, value });

function header(subject) {
  document.title = `${subject} of ${data.structure}`;
  const frames = data.frames > 1 ? `, as the mean of ${data.frames} frames` : "";
  const against = comparison ? `, against ${data.list}` : "";
  return [
    html("h1", {}, document.title),
    note(`Predicted by ${data.program}${frames}${against}. Shifts are in ppm against DSS, and numbered as the structure.`),
    (comparison?.findings ?? []).map((finding) => html("p", { class: "finding" }, finding.message)),
  ];
}

/** A search for a residue, and what is selected. It stays in sight. */
function selection() {
  const search = bound(html("input", { type: "search", "aria-label": "find a residue", placeholder: "find: G47, 47 CA" }), "search");
  const found = () => (state.search.trim() ? peaks.filter(matching(state.search)) : []);
  watch(["search"], () => update({ peak: (found().find((peak) => peak.atom === "H") ?? found()[0])?.index ?? null }));
  const keydown = ({ key }) => key === "Enter" && update({ peak: (found().find((peak) => peak.index > state.peak) ?? found()[0])?.index ?? null });
  const words = html("output");
  const idle = () => (state.search.trim() ? "No peak fits." : "Click a peak or a row to mark it everywhere.");
  watch(["peak", "ready"], () => (words.value = peaks[state.peak] ? describe(state.peak) : idle()));
  addEventListener("keydown", ({ key }) => key === "Escape" && update({ search: "" }));
  return html("div", { id: "selection", class: "controls" }, fill(search, { keydown }), words);
}

function remarks() {
  const matched = comparison ? [data.lists, ...comparison.chains.map((chain) => chain.message), ...comparison.left_out] : [];
  const lines = [...matched, ...data.warnings].filter(Boolean);
  return lines.length > 0 && section("remarks", "Remarks", html("ul", {}, lines.map((line) => html("li", {}, line))));
}

const filterBox = () => bound(html("input", { type: "search", "aria-label": "filter", placeholder: "filter: 10-20 CA, LEU, gap" }), "filter");

/** Fills the page with its sections. */
function show(subject, parts) {
  fill(document.querySelector("main"), {}, [header(subject), selection(), parts.map((part) => part()), tip]);
  update({ ready: true });
}
