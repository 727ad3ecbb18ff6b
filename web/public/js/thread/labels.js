// A maintainer's tools for a thread's labels.
import { call, encodePath, threadPath } from "../api.js";
import { actionButton, actionForm, submitButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { panel } from "../ui/parts.js";
import { change } from "./change.js";

/**
 * @param {Thread} thread
 * @param {string} name
 */
function add(thread, name) {
  return change(thread, ["POST", "labels", { labels: [name] }], `Added the label “${name}”.`);
}

/**
 * @param {Thread} thread
 * @param {string} name
 */
function removeButton(thread, name) {
  const remove = () =>
    change(thread, ["DELETE", `labels/${encodeURIComponent(name)}`], `Removed the label “${name}”.`);
  const button = actionButton([name, icon("cross")], remove, "label");
  button.setAttribute("aria-label", `Remove ${name}`);
  return button;
}

/**
 * Hints are a convenience: the form works without them.
 * @param {string} path
 * @returns {Promise<string[]>}
 */
async function hints(path) {
  /** @type {{name: string}[]} */
  const labels = await call("GET", path).catch(() => []);
  return labels.map(({ name }) => name);
}

/** @param {Thread} thread */
export function labelsPanel(thread) {
  const present = thread.labels.map(({ name }) => name);
  const input = h("input", {
    id: "new-label",
    type: "text",
    list: "labels-in-use",
    required: true,
    autocomplete: "off",
    "aria-label": "A label to add",
    placeholder: "Add a label",
  });
  const inUse = h("datalist", { id: "labels-in-use" });
  const suggested = h("div", "row");
  hints(`repos/${encodePath(thread.repo)}/labels`).then((names) =>
    fill(
      inUse,
      names.map((value) => h("option", { value })),
    ),
  );
  hints(`${threadPath(thread)}/suggested-labels`).then((names) => {
    const buttons = names
      .filter((name) => !present.includes(name))
      .map((name) => actionButton(`+ ${name}`, () => add(thread, name), "label"));
    fill(suggested, buttons.length > 0 && [h("span", "muted", "Suggested:"), buttons]);
  });
  const submit = submitButton("Add");
  return panel(
    "Labels",
    h(
      "div",
      "row",
      present.map((name) => removeButton(thread, name)),
    ),
    actionForm(
      "stack",
      submit,
      () => add(thread, input.value.trim()),
      h("div", "inline", input, submit),
      inUse,
    ),
    suggested,
  );
}
