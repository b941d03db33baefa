// The report's sections.

const data = JSON.parse(document.getElementById("data").textContent);
const { comparison, peaks, residues } = data;
const severalChains = new Set(peaks.map((peak) => residues[peak.residue].chain)).size > 1;
const roles = data.roles.filter((role) => peaks.some((peak) => peak.role === role));

const residueName = (index) => (severalChains ? `${residues[index].chain}:` : "") + residues[index].label;
const isMeasured = (peak) => peak.measured !== null;
const isOutlier = (peak) => Math.abs(peak.z) >= data.outlier;
const corrected = (peak) => peak.measured - comparison.roles[peak.role].correction;
const kindOf = (...own) =>
  `predicted${own.some(isOutlier) ? " outlier" : ""}${own.some((peak) => peak.flags) ? " flagged" : ""}`;
function tip(peak) {
  const measured = isMeasured(peak) ? `, measured ${peak.measured.toFixed(2)}` : "";
  const values = `predicted ${peak.predicted.toFixed(2)} ± ${peak.sigma.toFixed(2)}${measured}`;
  return `${residueName(peak.residue)} ${peak.atom}: ${values} ${peak.flags}`.trim();
}

const note = (...words) => html("p", { class: "faint" }, words);
const section = (id, title, ...parts) => html("section", { id }, html("h2", {}, title), parts.flat());
const number = (title, digits, value) => ({ title, digits, value });
const legend = () =>
  html("span", { class: "faint" }, html("span", { class: "predicted" }, "● predicted "),
    comparison && html("span", { class: "measured" }, " ○ measured, less its offset"));

/** A menu, and below it what `show` makes of the choice. */
function chosen(name, choices, first, show) {
  const place = html("div", {}, show(first));
  const change = () => place.replaceChildren(html("div", {}, show(menu.value)));
  const menu = html("select", { change, "aria-label": name }, choices.map((choice) => html("option", {}, choice)));
  menu.value = first;
  const help = html("span", { class: "faint" }, "Drag a box to zoom, and double-click to go back.");
  return [html("div", { class: "controls" }, menu, legend(), help), place];
}

function header() {
  document.title = `Chemical shifts of ${data.structure}`;
  const frames = data.frames > 1 ? `, as the mean of ${data.frames} frames` : "";
  const against = comparison ? `, against ${data.list}` : "";
  return [
    html("h1", {}, document.title),
    note(`Predicted by ${data.program}${frames}${against}. Shifts are in ppm against DSS, and numbered as the structure.`),
    ...(comparison?.findings ?? []).map((finding) => html("p", { class: "finding" }, finding.message)),
  ];
}

function agreement() {
  const rows = roles.filter((role) => comparison.roles[role]).map((role) => ({ role, ...comparison.roles[role] }));
  const columns = [
    ["shifts", 0, "count"], ["MAE", 3, "mae"], ["RMSE", 3, "rmse"], ["offset", 2, "offset"], ["± (95%)", 2, "interval"],
    ["MAE after", 3, "corrected_mae"], ["RMSE after", 3, "corrected_rmse"], ["r (secondary)", 2, "correlation"],
  ].map(([title, digits, key]) => number(title, digits, (row) => row[key]));
  return section("agreement", "Agreement", table([{ title: "role", value: (row) => row.role }, ...columns], rows));
}

function ranking() {
  const columns = [{ title: "structure", value: (rank) => rank.name }, number("score", 3, (rank) => rank.score),
    number("± against the best", 3, (rank) => rank.uncertainty)];
  return comparison.ranking.length > 0 &&
    section("ranking", "Ranking", note("The score is the mean error in σ. Lower is better."), table(columns, comparison.ranking));
}

function hsqc() {
  const spectra = {
    "¹⁵N amides": (heavy) => heavy.atom[0] === "N" && heavy.predicted > 98 && heavy.predicted < 145,
    "¹⁵N, all": (heavy) => heavy.atom[0] === "N",
    "¹³C aliphatic": (heavy) => heavy.atom[0] === "C" && heavy.predicted < 90,
    "¹³C aromatic": (heavy) => heavy.atom[0] === "C" && heavy.predicted >= 90,
  };
  const bonds = (name) => data.bonds.map((bond) => bond.map((k) => peaks[k])).filter(([heavy]) => spectra[name](heavy));
  const names = Object.keys(spectra).filter((name) => bonds(name).length);
  function show(name) {
    const [points, lines] = [[], []];
    for (const [heavy, proton] of bonds(name)) {
      const [words, x, y] = [`${tip(heavy)}\n${tip(proton)}`, proton.predicted, heavy.predicted];
      const label = residueName(heavy.residue) + (heavy.atom === "N" ? "" : ` ${proton.atom}`);
      points.push({ x, y, class: kindOf(heavy, proton), tip: words, label });
      if (!isMeasured(heavy) || !isMeasured(proton)) continue;
      points.push({ x: corrected(proton), y: corrected(heavy), class: "measured", tip: words });
      lines.push({ x1: x, y1: y, x2: corrected(proton), y2: corrected(heavy), class: "link" });
    }
    const axis = (key, title, least) => ({ title, range: extent(points.map((point) => point[key]), least).reverse() });
    const [x, y] = [axis("x", "¹H (ppm)", 0.2), axis("y", `${name.slice(0, 3)} (ppm)`, 1)];
    return plot({ width: 1000, height: 600, x, y, points, lines, zoom: "xy" });
  }
  return names.length > 0 && section("hsqc", "HSQC", chosen("spectrum", names, names[0], show));
}

function alongSequence() {
  const ofRole = (role) => peaks.filter((peak) => peak.role === role && peak.coil !== null);
  const range = extent(peaks.map((peak) => peak.residue), 1);
  const x = { title: "residue", range, name: (index) => (residues[index] ? residueName(index) : "") };
  function strip(title, own, points, centre) {
    const band = (peak) => ({
      x1: peak.residue, x2: peak.residue, y1: centre(peak) - peak.sigma, y2: centre(peak) + peak.sigma,
      class: "band", "stroke-width": Math.max(1, Math.min(6, 700 / residues.length)),
    });
    const lines = [{ x1: range[0], x2: range[1], y1: 0, y2: 0, class: "guide" }, ...own.map(band)];
    const y = { title, range: extent([...points.map((point) => point.y), ...lines.flatMap((own) => [own.y1, own.y2])], 0.05) };
    return plot({ width: 1000, height: 240, x, y, points, lines, zoom: "x" });
  }
  function show(role) {
    const point = (kind, value) => (peak) => ({ x: peak.residue, y: value(peak), class: kind(peak), tip: tip(peak) });
    const [own, secondary] = [ofRole(role), (peak) => peak.predicted - peak.coil];
    const measured = own.filter(isMeasured).map(point(() => "measured", (peak) => corrected(peak) - peak.coil));
    const compared = peaks.filter((peak) => peak.role === role && peak.error !== null);
    return [
      strip("secondary shift (ppm)", own, [...own.map(point(kindOf, secondary)), ...measured], secondary),
      compared.length > 0 && strip("measured − predicted (ppm)", compared, compared.map(point(kindOf, (peak) => peak.error)), () => 0),
    ];
  }
  const choices = roles.filter((role) => ofRole(role).length);
  return choices.length > 0 && section("sequence", "Along the sequence",
    chosen("role", choices, choices.includes("CA") ? "CA" : choices[0], show),
    note(`Bars are ± 1 σ. Pale points are flagged${comparison ? `, and red ones lie ${data.outlier} σ or more away` : ""}.`));
}

function scatter() {
  function show(role) {
    const own = peaks.filter((peak) => peak.role === role && peak.coil !== null && isMeasured(peak));
    const points = own.map((peak) => ({
      x: peak.predicted - peak.coil, y: peak.measured - peak.coil, class: kindOf(peak), tip: tip(peak),
    }));
    if (!points.length) return null;
    const range = extent(points.flatMap((point) => [point.x, point.y]), 0.1);
    const lines = [{ x1: range[0], y1: range[0], x2: range[1], y2: range[1], class: "guide" }];
    const [x, y] = ["predicted", "measured"].map((which) => ({ title: `${role}, ${which}`, range }));
    return plot({ width: 330, height: 310, x, y, points, lines, zoom: "xy" });
  }
  return section("scatter", "Secondary shifts, as listed", html("div", { class: "grid" }, roles.map(show)));
}

function stereo() {
  const place = (own) => `${severalChains ? `${own.chain}:` : ""}${own.residue_number}${own.insertion_code}`;
  const member = (k) => [{ title: "atom", value: (own) => own.atoms[k] }, number("shift", 3, (own) => own.shifts[k])];
  const columns = [
    { title: "residue", value: (own) => `${place(own)} ${own.residue_name}`, key: (own) => own.residue_number },
    ...member(0), ...member(1), { title: "in the list", value: (own) => (own.swapped ? "swapped" : "the same") },
  ];
  return comparison.stereo.length > 0 && section("stereo", "Suggested stereo assignments", table(columns, comparison.stereo));
}

function remarks() {
  const matching = comparison ? [...comparison.chains.map((chain) => chain.message), ...comparison.left_out] : [];
  const lines = [...matching, ...data.warnings];
  return lines.length > 0 && section("remarks", "Remarks", html("ul", {}, lines.map((line) => html("li", {}, line))));
}

function shifts() {
  const columns = [
    { title: "residue", value: (peak) => residueName(peak.residue), key: (peak) => peak.residue },
    { title: "atom", value: (peak) => peak.atom },
    number("predicted", 3, (peak) => peak.predicted),
    number("σ", 3, (peak) => peak.sigma),
    number("secondary", 3, (peak) => (peak.coil === null ? null : peak.predicted - peak.coil)),
    comparison && number("measured", 3, (peak) => peak.measured),
    comparison && number("error, less offset", 3, (peak) => peak.error),
    comparison && { ...number("in σ", 1, (peak) => peak.z), key: (peak) => -Math.abs(peak.z) },
    { title: "flags", value: (peak) => peak.flags.replaceAll("|", ", ") },
  ].filter(Boolean);
  function show(text) {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const names = (peak) => {
      const { chain, label } = residues[peak.residue];
      return [`${chain}:`, residueName(peak.residue), label, label.slice(1), peak.atom, ...peak.flags.split("|")];
    };
    const fits = (peak) => words.every((word) => names(peak).some((name) => name.toLowerCase() === word));
    return table(columns, peaks.filter(fits), (peak) => (isOutlier(peak) ? "outlier" : ""));
  }
  const place = html("div", {}, show(""));
  const input = (event) => place.replaceChildren(show(event.target.value));
  const filter = html("input", { input, type: "search", "aria-label": "filter", placeholder: "G10, CA or gap" });
  return section("shifts", "All shifts", html("div", { class: "controls" }, filter), place);
}

const parts = comparison
  ? [agreement, ranking, hsqc, alongSequence, scatter, remarks, stereo, shifts]
  : [hsqc, alongSequence, remarks, shifts];
fill(document.querySelector("main"), {}, [header(), parts.map((part) => part())]);
