// Why a match was made: the user's line beside the one that it matched.
import { h } from "../ui/dom.js";
import { figure } from "../ui/format.js";
import { diff } from "./diff.js";

/** @typedef {(line: number) => void} Jump Shows a line of the log. */

/**
 * @param {number} line
 * @param {Jump} jump
 */
export function lineButton(line, jump) {
  return h("button", { type: "button", class: "link", onclick: () => jump(line) }, `line ${figure(line)}`);
}

/**
 * @param {Child} caption
 * @param {import("./diff.js").Run[]} runs
 */
function side(caption, runs) {
  const text = runs.map((run) => (run.differs ? h("mark", {}, run.text) : run.text));
  return h("div", {}, h("div", "caption", caption), h("samp", {}, text));
}

/**
 * @param {Match} match
 * @param {Evidence} evidence
 * @param {Jump} jump
 */
function pair({ kind }, { line, yours, theirs }, jump) {
  // A known error has a pattern, which the line fits however much else it holds.
  const isPattern = kind === "known";
  const [left, right] = isPattern
    ? [yours, theirs].map((text) => [{ text, differs: false }])
    : diff(yours, theirs);
  const isSame = ![...left, ...right].some((run) => run.differs);
  return h(
    "div",
    "pair",
    side(["Yours", line ? [", ", lineButton(line, jump)] : null], left),
    side(isPattern ? "The known pattern" : `Theirs${isSame ? ", the same" : ""}`, right),
  );
}

/**
 * @param {Match} match
 * @param {Jump} jump
 */
export function evidenceBlock(match, jump) {
  return (
    match.evidence.length > 0 &&
    h(
      "div",
      "evidence",
      match.evidence.map((one) => pair(match, one, jump)),
    )
  );
}
