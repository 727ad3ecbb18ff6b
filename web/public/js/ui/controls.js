// Buttons and forms that do something, and how they report on it.
import { fill, h, landmark } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 6000;
const COPIED_MS = 2000;

let toastTimer = 0;
let fields = 0;

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : `${error}`;
}

/**
 * Says something in passing, to screen readers too.
 * @param {string} message
 * @param {"news" | "failure"} [kind]
 */
export function toast(message, kind = "news") {
  fill(landmark("toast"), h("p", kind, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(landmark("toast")), TOAST_MS);
}

/**
 * Runs `work` unless `control` is still busy with the last run. It is not disabled meanwhile,
 * which would lose the focus.
 * @param {HTMLElement} control
 * @param {() => unknown} work
 * @param {(message: string) => void} onFailure
 */
export async function whileBusy(control, work, onFailure) {
  if (control.getAttribute("aria-disabled")) return;
  control.setAttribute("aria-disabled", "true");
  try {
    await work();
  } catch (error) {
    onFailure(messageOf(error));
  } finally {
    control.removeAttribute("aria-disabled");
  }
}

/**
 * @param {Child} label
 * @param {() => unknown} work
 * @param {string} [style]
 */
export function actionButton(label, work, style = "") {
  const button = h("button", { type: "button", class: `button ${style}` }, label);
  button.addEventListener("click", () => whileBusy(button, work, (message) => toast(message, "failure")));
  return button;
}

/**
 * A form that Ctrl+Enter sends too, and that shows why `work` failed.
 * @param {string} style
 * @param {HTMLButtonElement} submit Somewhere among `children`.
 * @param {() => unknown} work
 * @param {Child[]} children
 */
export function actionForm(style, submit, work, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const form = h("form", style, children, problem);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(submit, work, (message) => fill(problem, message));
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  return form;
}

/**
 * @param {Child} label
 * @param {string} [style]
 */
export function submitButton(label, style = "") {
  return h("button", { type: "submit", class: `button ${style}` }, label);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.id ||= `field-${++fields}`;
  return h("div", "field", h("label", { for: control.id }, label), control);
}

/**
 * A box for text that no spelling service should see.
 * @param {import("./dom.js").Attributes} attributes
 */
export function codeBox(attributes) {
  return h("textarea", { spellcheck: "false", autocapitalize: "off", autocomplete: "off", ...attributes });
}

/**
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 */
export function choice(options, chosen) {
  return h(
    "select",
    {},
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/**
 * Pages on plain HTTP, as on many a local network, have no navigator.clipboard.
 * @param {string} text
 */
async function copy(text) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    if (!copied) throw new Error("The browser does not allow copying. Select the text and copy it by hand.");
  }
}

/**
 * @param {() => string} text
 * @param {string} [label]
 * @param {string} [style]
 */
export function copyButton(text, label = "Copy", style = "small") {
  const words = h("span", { "aria-live": "polite" }, label);
  const work = async () => {
    await copy(text());
    fill(words, "Copied");
    setTimeout(() => fill(words, label), COPIED_MS);
  };
  return actionButton([icon("copy"), words], work, style);
}

/**
 * A command, shown whole so that nothing unseen is copied.
 * @param {string} text
 * @param {string} [annotated] The same, with comments around it.
 */
export function command(text, annotated = text) {
  return h(
    "div",
    "command",
    h("code", {}, annotated),
    copyButton(() => text),
  );
}
