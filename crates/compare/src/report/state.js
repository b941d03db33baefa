// All that the reader has chosen. Every control and view is drawn from it, and the browser's history keeps it.

const state = { peak: null, search: "", filter: "", onlyOutliers: false, ...history.state };
const watchers = [];
let saving;

function save() {
  clearTimeout(saving);
  // A page inside a notebook has no history of its own.
  if (window === window.top) history.replaceState(state, "");
}
addEventListener("pagehide", save);

function update(changes) {
  Object.assign(state, changes);
  for (const [keys, react] of watchers) if (keys.some((key) => key in changes)) react(changes);
  clearTimeout(saving);
  saving = setTimeout(save, 100);
}

const watch = (keys, react) => watchers.push([keys, react]);

/** Ties a property of a control to a key of the state. */
function bound(control, key, property = "value") {
  const show = () => control[property] !== state[key] && (control[property] = state[key]);
  show();
  watch([key], show);
  return fill(control, { autocomplete: "off", input: () => update({ [key]: control[property] }) });
}

function menu(key, choices, first) {
  if (!choices.includes(state[key])) state[key] = first;
  return bound(html("select", { "aria-label": key }, choices.map((choice) => html("option", {}, choice))), key);
}
