// The page's data, and the names and words for it.

const data = JSON.parse(document.getElementById("data").textContent);
const { comparison, residues } = data;
/** `placed` is the measured shift less its offset and what findings explain, and `error` is less both too. */
const peaks = data.peaks.map(([residue, atom, role, predicted, sigma, flags, coil, standardError, borrowed, compared], index) => {
  const [measured, placed, error, z, setAside] = compared ?? Array(5).fill(null);
  return { index, residue, atom, role, predicted, sigma, flags, coil, standardError, borrowed, measured, placed, error, z, setAside };
});
const severalChains = new Set(peaks.map((peak) => residues[peak.residue].chain)).size > 1;
const roles = data.roles.filter((role) => peaks.some((peak) => peak.role === role));

const residueName = (index) => (severalChains ? `${residues[index].chain}:` : "") + residues[index].label;
const isMeasured = (peak) => peak.measured !== null;
const isRelated = (index) => peaks[index].residue === peaks[state.peak]?.residue;

/** The peak of a shift of the comparison. Glycine's HA, or one value for a pair, has the first that is like it. */
const peakOf = (() => {
  const key = (chain, number, code) => JSON.stringify([chain, `${number}${code}`]);
  const byResidue = Map.groupBy(peaks, (peak) => key(residues[peak.residue].chain, residues[peak.residue].label.slice(1), ""));
  return ({ chain, residue_number, insertion_code, atom, atoms, measured }) => {
    const own = byResidue.get(key(chain, residue_number, insertion_code)) ?? [];
    const same = own.find((peak) => atom && peak.measured === measured && peak.atom.slice(0, 2) === atom.slice(0, 2));
    return (same ?? own.find((peak) => peak.atom === (atom ?? atoms[0])) ?? own.find((peak) => peak.atom.startsWith(atom)))?.index;
  };
})();
const outliers = new Set((comparison?.outliers ?? []).map(peakOf));
const isOutlier = (peak) => outliers.has(peak.index);
const styleOf = (...own) => (own.some(isOutlier) ? "outlier" : own.some((peak) => peak.flags) ? "flagged" : "predicted");

function describe(index) {
  const { residue, atom, predicted, sigma, measured, error, z, flags, setAside } = peaks[index];
  const signed = (value, digits) => `${value < 0 ? "" : "+"}${value.toFixed(digits)}`;
  return `${residueName(residue)} ${atom}: ` + [
    `predicted ${predicted.toFixed(2)} ± ${sigma.toFixed(2)}`,
    measured !== null && `measured ${measured.toFixed(2)}`,
    error !== null && `error less the offset ${signed(error, 2)}${z === null ? "" : ` (${signed(z, 1)} σ)`}`,
    setAside && `set aside as ${setAside}`,
    flags.replaceAll("|", ", "),
  ].filter(Boolean).join(", ");
}

/** A test for the peaks that fit every word of a text: a chain, a residue, its type, a range, an atom, a flag or `outlier`. */
function matching(text) {
  const test = (word) => {
    const [, chain, rest] = word.match(/^(?:(.*):)?(.*)$/);
    const range = rest.match(/^(-?\d+)[-–](-?\d+)$/);
    return (peak) => {
      const own = residues[peak.residue];
      if (chain !== undefined && own.chain.toLowerCase() !== chain) return false;
      if (range) return own.number >= +range[1] && own.number <= +range[2];
      const names = ["", own.label, own.label.slice(1), own.name, own.name + own.label.slice(1), peak.atom, peak.atom.replace("%", "")];
      names.push(...peak.flags.split("|"), peak.setAside ?? "", ...(isOutlier(peak) ? ["outlier", "outliers"] : []));
      return names.some((name) => name.toLowerCase() === rest);
    };
  };
  const tests = text.toLowerCase().split(/[\s,]+/).filter(Boolean).map(test);
  return (peak) => tests.every((test) => test(peak));
}
