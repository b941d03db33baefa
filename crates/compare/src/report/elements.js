// Elements and downloads. Children that are strings become text nodes, so no name is ever parsed as markup.

function fill(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(3)) if (child) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (text, label, click) => html("button", { type: "button", title: label, "aria-label": label, click }, text);

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const markup = (picture) => new XMLSerializer().serializeToString(picture);
const saveSvg = (name, picture) => download(`${name}.svg`, new Blob([markup(picture)], { type: "image/svg+xml" }));

async function savePng(name, picture) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(markup(picture))}` });
  await image.decode();
  const canvas = html("canvas", { width: 3 * image.width, height: 3 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(`${name}.png`, blob));
}

/** A text that a spreadsheet would run as a formula gets an apostrophe before it. */
function saveCsv(name, rows) {
  const inert = (text) => (/^[=+\-@\t\r]./.test(text) ? `'${text}` : text);
  const quoted = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const cell = (value) => (typeof value === "string" ? quoted(inert(value)) : (value ?? ""));
  download(`${name}.csv`, new Blob(["\ufeff", ...rows.map((row) => `${row.map(cell).join(",")}\n`)], { type: "text/csv" }));
}
