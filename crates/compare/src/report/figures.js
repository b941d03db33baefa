// The report's plots.

const legend = () => [swatch(COLOURS[0], "● predicted"), comparison && swatch("#a84f10", "○ measured, less its offset")];

function hsqc() {
  const spectra = {
    "¹⁵N amides": (heavy) => heavy.atom[0] === "N" && heavy.predicted > 98 && heavy.predicted < 145,
    "¹⁵N, all": (heavy) => heavy.atom[0] === "N",
    "¹³C aliphatic": (heavy) => heavy.atom[0] === "C" && heavy.predicted < 90,
    "¹³C aromatic": (heavy) => heavy.atom[0] === "C" && heavy.predicted >= 90,
  };
  const bonds = (name) => data.bonds.filter(([heavy]) => spectra[name](peaks[heavy]));
  const names = Object.keys(spectra).filter((name) => bonds(name).length);
  if (!names.length) return null;
  const choice = menu("spectrum", names, names[0]);
  watch(["spectrum"], () => Object.assign(state, { proton: null, heavy: null }));
  watch(["peak"], () => {
    const holds = (name) => bonds(name).some((bond) => bond.includes(state.peak));
    if (!holds(state.spectrum) && names.some(holds)) update({ spectrum: names.find(holds) });
  });
  function content() {
    const [points, lines] = [[], []];
    for (const own of bonds(state.spectrum)) {
      const [heavy, proton] = own.map((index) => peaks[index]);
      const [x, y, label] = [proton.predicted, heavy.predicted, residueName(heavy.residue) + (heavy.atom === "N" ? "" : ` ${proton.atom}`)];
      points.push({ x, y, style: styleOf(heavy, proton), peaks: own, label });
      if (!isMeasured(heavy) || !isMeasured(proton)) continue;
      points.push({ x: proton.placed, y: heavy.placed, style: "measured", peaks: own });
      lines.push({ x1: x, y1: y, x2: proton.placed, y2: heavy.placed, style: "link" });
    }
    const axis = (along, key, title, least) => ({ key, title, range: extent(points.map((point) => point[along]), least).reverse() });
    return { x: axis("x", "proton", "¹H (ppm)", 0.2), y: axis("y", "heavy", `${state.spectrum.slice(0, 3)} (ppm)`, 1), points, lines };
  }
  const help = "Drag to pan, and drag with Shift or turn the wheel with Ctrl to zoom. " +
    "Keys: the arrows pan, + and - zoom, 0 shows all, and n and p step through the peaks.";
  return section("hsqc", "HSQC", html("div", { class: "controls" }, choice, legend()), figure("hsqc", 600, ["spectrum"], content), note(help));
}

/** A plot along the sequence. */
function strip(title, points, lines, least) {
  const range = extent([...points.map((point) => point.y), ...lines.flatMap((own) => [own.y1, own.y2])], least);
  const zero = { x1: sequenceAxis.range[0], x2: sequenceAxis.range[1], y1: 0, y2: 0, style: "guide" };
  return { x: sequenceAxis, y: { title, range }, points, lines: [zero, ...lines], gaps };
}

function alongSequence() {
  const choices = roles.filter((role) => peaks.some((peak) => peak.role === role && peak.coil !== null));
  if (!choices.length) return null;
  const choice = menu("role", choices, choices.includes("CA") ? "CA" : choices[0]);
  const ofRole = (key) => peaks.filter((peak) => peak.role === state.role && peak[key] !== null);
  const point = (style, y) => (peak) => ({ x: places[peak.residue], y: y(peak), style: style(peak), peaks: [peak.index] });
  const band = (centre) => (peak) =>
    ({ x1: places[peak.residue], x2: places[peak.residue], y1: centre(peak) - peak.sigma, y2: centre(peak) + peak.sigma, style: "band" });
  function secondary() {
    const [own, predicted] = [ofRole("coil"), (peak) => peak.predicted - peak.coil];
    const measured = own.filter(isMeasured).map(point(() => "measured", (peak) => peak.placed - peak.coil));
    return strip("secondary shift (ppm)", [...own.map(point(styleOf, predicted)), ...measured], own.map(band(predicted)), 0.05);
  }
  const errors = () =>
    strip("error, less offset (ppm)", ofRole("error").map(point(styleOf, (peak) => peak.error)), ofRole("error").map(band(() => 0)), 0.05);
  return section("sequence", "Along the sequence", html("div", { class: "controls" }, choice, legend()),
    figure("secondary-shifts", 240, ["role"], secondary), comparison && figure("errors", 240, ["role"], errors),
    note(`Bars are ± 1 σ, and grey stretches are gaps. Pale points are flagged${comparison ? ", and red ones are outliers" : ""}.`));
}

function scatter() {
  function show(role) {
    const own = peaks.filter((peak) => peak.role === role && peak.coil !== null && isMeasured(peak));
    const points = own.map((peak) => ({ x: peak.predicted - peak.coil, y: peak.placed - peak.coil, style: styleOf(peak), peaks: [peak.index] }));
    const range = extent(points.flatMap((point) => [point.x, point.y]), 0.1);
    const lines = [{ x1: range[0], y1: range[0], x2: range[1], y2: range[1], style: "guide" }];
    const [x, y] = ["predicted", "measured"].map((which) => ({ title: `${role}, ${which}`, key: `${role} ${which}`, range }));
    return points.length > 0 && figure(`scatter-${role}`, 300, [], () => ({ x, y, points, lines }));
  }
  return section("scatter", "Secondary shifts, less the offset", html("div", { class: "grid" }, roles.map(show)));
}

/** The best entries of the ranking, along the sequence and against time. */
function sideBySide() {
  const ranks = comparison.ranking.slice(0, data.along.length);
  const curve = (points, k, isBroken = () => false) => points.slice(1).flatMap((to, j) =>
    (isBroken(points[j], to) ? [] : [{ x1: points[j].x, y1: points[j].y, x2: to.x, y2: to.y, style: `curve${k}` }]));
  const first = new Map(peaks.toReversed().map((peak) => [peak.residue, [peak.index]]));
  const along = data.along.map((own, k) => own.map(([residue, y]) => ({ x: places[residue], y, style: `dots${k}`, peaks: first.get(residue) })));
  const joined = along.flatMap((own, k) => curve(own, k, (from, to) => to.x !== from.x + 1));
  const timed = (key) => ranks.map((rank, k) => rank.by_time.map((own) => ({ x: own.frames, y: own[key], style: `dots${k}` })));
  const [means, blocks] = [timed("score"), timed("block_score").flat()];
  const axis = (along, title, least) => ({ title, key: title, range: extent([...means.flat(), ...blocks].map((own) => own[along]), least) });
  const inTime = () => ({ x: axis("x", "frames so far", 0.5), y: axis("y", "score", 0.005), points: blocks, lines: means.flatMap((own, k) => curve(own, k)) });
  return [
    html("div", { class: "controls" }, ranks.map((rank, k) => swatch(COLOURS[k], `● ${rank.name}`))),
    figure("scores-by-residue", 240, [], () => strip("the residue's score", along.flat(), joined, 0.05)),
    blocks.length > 0 && [figure("scores-by-time", 240, [], inTime), note("A line is the score of the mean so far, and a dot that of one block of frames.")],
  ];
}
