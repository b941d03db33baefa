// The report's words and tables, and the order of its sections.

const residueOf = {
  title: "residue",
  value: (own) => residueName(peaks[peakOf(own)].residue),
  key: (own) => peaks[peakOf(own)].residue,
};
const related = (row) => (isRelated(peakOf(row)) ? "related" : "");

function agreement() {
  const rows = roles.filter((role) => comparison.roles[role]).map((role) => ({ role, ...comparison.roles[role] }));
  const columns = [
    ["shifts", 0, "count"], ["MAE", 3, "mae"], ["RMSE", 3, "rmse"], ["offset", 2, "offset"], ["± (95%)", 2, "interval"],
    ["MAE after", 3, "corrected_mae"], ["RMSE after", 3, "corrected_rmse"], ["r (secondary)", 2, "correlation"],
  ].map(([title, digits, key]) => number(title, digits, (row) => row[key]));
  columns.unshift({ title: "role", value: (row) => row.role });
  return section("agreement", "Agreement", table({ name: "agreement", columns, rows: () => rows }));
}

function ranking() {
  const columns = [
    { title: "structure", value: (rank) => rank.name }, number("score", 3, (rank) => rank.score),
    number("± against the best", 3, (rank) => rank.uncertainty), number("sampling error", 3, (rank) => rank.sampling_error),
  ];
  return comparison.ranking.length > 0 && section("ranking", "Ranking", note("The score is the mean error in σ. Lower is better."),
    table({ name: "ranking", columns, rows: () => comparison.ranking }), sideBySide());
}

function outlying() {
  const columns = [
    residueOf, { title: "atom", value: (own) => own.atom },
    ...[["measured", 3, "measured"], ["predicted", 3, "predicted"], ["σ", 3, "sigma"], ["in σ", 1, "z"]]
      .map(([title, digits, key]) => number(title, digits, (own) => own[key])),
    { title: "flags", value: (own) => own.flags.join(", ") },
  ];
  const rows = comparison.outliers;
  return section("outliers", "Outliers", note(`${rows.length || "No"} shifts lie ${data.outlier} σ or more away, less the offset.`),
    rows.length > 0 && table({ name: "outliers", columns, rows: () => rows, peakOf, kind: related }));
}

function stereo() {
  const member = (k) => [{ title: `atom ${k + 1}`, value: (own) => own.atoms[k] }, number(`shift ${k + 1}`, 3, (own) => own.shifts[k])];
  const columns = [
    residueOf, ...member(0), ...member(1), { title: "in the list", value: (own) => (own.swapped ? "swapped" : "the same") },
    number("probability", 2, (own) => own.probability),
  ];
  return comparison.stereo.length > 0 &&
    section("stereo", "Suggested stereo assignments", table({ name: "stereo", columns, rows: () => comparison.stereo, peakOf, kind: related }));
}

function shifts() {
  const columns = [
    { title: "residue", value: (peak) => residueName(peak.residue), key: (peak) => peak.residue },
    { title: "atom", value: (peak) => peak.atom },
    number("predicted", 3, (peak) => peak.predicted),
    number("σ", 3, (peak) => peak.sigma),
    data.frames > 1 && number("standard error", 3, (peak) => peak.standardError),
    data.borrows && number("borrowed", 2, (peak) => peak.borrowed),
    number("secondary", 3, (peak) => (peak.coil === null ? null : peak.predicted - peak.coil)),
    comparison && number("measured", 3, (peak) => peak.measured),
    comparison && number("error, less offset", 3, (peak) => peak.error),
    comparison && { ...number("in σ", 1, (peak) => peak.z), key: (peak) => -Math.abs(peak.z) },
    { title: "flags", value: (peak) => [...peak.flags.split("|"), peak.setAside].filter(Boolean).join(", ") },
  ].filter(Boolean);
  const only = comparison && html("label", {}, bound(html("input", { type: "checkbox" }), "onlyOutliers", "checked"), " only outliers");
  const rows = () => peaks.filter(matching(state.filter + (state.onlyOutliers ? " outlier" : "")));
  const kind = (peak) => `${isOutlier(peak) ? "outlier" : ""} ${isRelated(peak.index) ? "related" : ""}`;
  return section("shifts", "All shifts", html("div", { class: "controls" }, filterBox(), only),
    table({ name: "shifts", columns, rows, reads: ["filter", "onlyOutliers"], peakOf: (peak) => peak.index, kind }));
}

const parts = comparison
  ? [agreement, ranking, hsqc, alongSequence, outlying, shifts, scatter, stereo, remarks]
  : [hsqc, alongSequence, shifts, remarks];
show("Chemical shifts", parts);
