// The log under an answer, with its errors listed and a way to find text in it.
import { fill, h } from "../ui/dom.js";
import { counted, figure, shorten } from "../ui/format.js";
import { roleTag } from "../ui/parts.js";
import { linesOf, plain } from "./lines.js";
import { LogViewer } from "./viewer.js";

/** @import { Jump } from "./evidence.js" */

const LONGEST_LISTED = 240;

/**
 * The browser's own search sees only the rows in sight.
 * @param {string[]} lines
 * @param {LogViewer} viewer
 */
function finder(lines, viewer) {
  const input = h("input", {
    type: "search",
    placeholder: "Find in the log",
    "aria-label": "Find in the log",
  });
  const outcome = h("span", { class: "muted", role: "status" });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const wanted = input.value.toLowerCase();
    if (!wanted) return fill(outcome);
    const found = lines.flatMap((line, index) =>
      plain(line).toLowerCase().includes(wanted) ? [index + 1] : [],
    );
    const next = Math.max(
      found.findIndex((line) => line > viewer.current),
      0,
    );
    if (found.length) viewer.show(found[next]);
    return fill(
      outcome,
      found.length ? `${figure(next + 1)} of ${counted(found.length, "line")}` : "Not found",
    );
  };
  return h("form", { class: "row", onsubmit }, outcome, input);
}

/**
 * @param {LogError} error
 * @param {Jump} jump
 */
function errorItem({ line, role, count, text }, jump) {
  const place = `line ${figure(line)}${count > 1 ? `, ${figure(count)} times` : ""}`;
  const label = [
    h("span", "row", roleTag(role), h("span", "muted", place)),
    h("samp", {}, shorten(text, LONGEST_LISTED)),
  ];
  return h("li", {}, h("button", { type: "button", onclick: () => jump(line) }, label));
}

/**
 * Harmless lines that do not even look like errors, and so are not among the answer's.
 * @param {Answer} answer
 * @returns {LogError[]}
 */
function knownNoise({ matches }) {
  return matches
    .filter(({ kind, role }) => kind === "known" && role === "noise")
    .flatMap(({ evidence }) => evidence)
    .map(({ line = 0, yours }) => ({ line, end_line: line, text: yours, role: "noise", count: Infinity }));
}

/**
 * @param {import("./inquiry.js").Inquiry} inquiry
 * @returns {{element: HTMLElement, jump: Jump}}
 */
export function logSection({ log, answer }) {
  const { errors } = answer;
  const lines = linesOf(log);
  const viewer = new LogViewer(lines, [...errors, ...knownNoise(answer)]);
  /** @type {Jump} */
  const jump = (line) => {
    viewer.show(line);
    viewer.element.focus({ preventScroll: true });
    viewer.element.scrollIntoView({ block: "nearest" });
  };
  const title = h("h2", {}, "Your log ", h("small", "muted", counted(lines.length, "line")));
  const list =
    errors.length > 0 &&
    h(
      "ul",
      { class: "log-errors", "aria-label": "Errors" },
      errors.map((one) => errorItem(one, jump)),
    );
  const element = h(
    "section",
    "log-section stack",
    h("div", "row spread", title, finder(lines, viewer)),
    h("div", "card log-frame", list, viewer.element),
  );
  return { element, jump };
}
