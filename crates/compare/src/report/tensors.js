// The page of shift tensors.

data.tensors.forEach(([principal, errors, beta, order], index) => Object.assign(peaks[index], { principal, errors, beta, order }));
const COMPONENTS = ["δ11", "δ22", "δ33"];
const atoms = [...new Set([..."N CA C H".split(" "), ...peaks.map((peak) => peak.atom).sort()])]
  .filter((atom) => peaks.some((peak) => peak.atom === atom));

function principalValues() {
  const choice = menu("atom", atoms, atoms[0]);
  watch(["peak"], () => peaks[state.peak] && peaks[state.peak].atom !== state.atom && update({ atom: peaks[state.peak].atom }));
  function along(title, marks) {
    const own = peaks.filter((peak) => peak.atom === state.atom)
      .flatMap((peak) => marks(peak).map((mark) => ({ x: places[peak.residue], peaks: [peak.index], ...mark })));
    const lines = own.map(({ x, y, error }) => ({ x1: x, x2: x, y1: y - error, y2: y + error, style: "band" }));
    return { x: sequenceAxis, y: { title, range: extent(lines.flatMap((line) => [line.y1, line.y2]), 0.02) }, points: own, lines, gaps };
  }
  const values = () => along("shift (ppm)", (peak) => peak.principal.map((y, k) => ({ y, error: peak.errors[k], style: `dots${k}` })));
  const order = () => along("order parameter", (peak) => [{ y: peak.order, error: 0, style: styleOf(peak) }]);
  return section("sequence", "Along the sequence",
    html("div", { class: "controls" }, choice, COMPONENTS.map((name, k) => swatch(COLOURS[k], `● ${name}`))),
    figure("principal-values", 340, ["atom"], values), data.frames > 1 && figure("order-parameters", 200, ["atom"], order),
    note("Bars are ± 1 σ, and grey stretches are gaps."));
}

/** The spectrum of a static powder, as points from its high shift to its low one. Lines are 2% of the span wide. */
function powder([first, middle, last]) {
  const [STEPS, BINS, WIDTH] = [200, 240, 4];
  const [top, step] = [first + 0.1 * (first - last), (1.2 * (first - last)) / BINS || 1e-3];
  const counts = new Float64Array(BINS + 1);
  for (let a = 0.5; a < STEPS; a++) {
    for (let b = 0.5; b < STEPS; b++) {
      const [along, across] = [(a / STEPS) ** 2, Math.cos((b * Math.PI) / (2 * STEPS)) ** 2];
      counts[Math.round((top - last * along - (1 - along) * (first * across + middle * (1 - across))) / step)] += 1;
    }
  }
  const heights = counts.map((_, bin) => counts.reduce((sum, count, other) => sum + count * 2 ** -(((2 * (bin - other)) / WIDTH) ** 2), 0));
  return Array.from(heights, (height, bin) => ({ x: top - bin * step, y: height / Math.max(...heights) }));
}

function pattern() {
  watch(["peak", "atom"], () => (state.powder = null));
  function content() {
    const peak = peaks[state.peak] ?? peaks.find((own) => own.atom === state.atom);
    const curve = powder(peak.principal);
    const lines = curve.slice(1).map((to, k) => ({ x1: curve[k].x, y1: curve[k].y, x2: to.x, y2: to.y, style: "curve0" }));
    lines.push(...[...peak.principal, peak.predicted].map((x) => ({ x1: x, x2: x, y1: 0, y2: 1, style: "guide" })));
    const x = { key: "powder", title: `${residueName(peak.residue)} ${peak.atom} (ppm)`, range: [curve[0].x, curve.at(-1).x] };
    return { x, y: { title: "intensity", range: [-0.03, 1.05] }, points: [], lines };
  }
  return section("powder", "Powder pattern", figure("powder-pattern", 280, ["peak", "atom"], content),
    note("Of the selected atom, with no spinning and no couplings. Grey lines are the principal values and the isotropic shift."));
}

function tensors() {
  const columns = [
    { title: "residue", value: (peak) => residueName(peak.residue), key: (peak) => peak.residue },
    { title: "atom", value: (peak) => peak.atom },
    number("δiso", 2, (peak) => peak.predicted),
    ...COMPONENTS.map((name, k) => number(name, 1, (peak) => peak.principal[k])),
    number("span", 1, (peak) => peak.principal[0] - peak.principal[2]),
    number("β (°)", 1, (peak) => peak.beta),
    data.frames > 1 && number("order parameter", 2, (peak) => peak.order),
    { title: "flags", value: (peak) => peak.flags.replaceAll("|", ", ") },
  ].filter(Boolean);
  const [rows, kind] = [() => peaks.filter(matching(state.filter)), (peak) => (isRelated(peak.index) ? "related" : "")];
  return section("tensors", "All tensors", html("div", { class: "controls" }, filterBox()),
    table({ name: "tensors", columns, rows, reads: ["filter"], peakOf: (peak) => peak.index, kind }));
}

show("Shift tensors", peaks.length ? [principalValues, pattern, tensors, remarks] : [remarks]);
