// A remedy: its text, its commands, and who says that it works.
import { command } from "./controls.js";
import { h } from "./dom.js";
import { counted, day, shownId } from "./format.js";
import { addressOf, outsideLink } from "./links.js";
import { fixBadge, fold, meta } from "./parts.js";
import { prose } from "./prose.js";

/**
 * A fix, the id of the thread or known error that offers it, and whether its cause is known to hold.
 * @typedef {Fix & {holder: string, holds: boolean}} Remedy
 */

/** More failed remedies than this are folded away. */
const MOST_FAILED_SHOWN = 3;
/** A block of more lines than this is output, rather than something to copy. */
const LONGEST_SNIPPET = 20;

/**
 * @param {string} holder
 * @param {{fix: Fix, fixes: Fix[], environment?: Environment}} source
 * @returns {Remedy[]} Best first, failed ones included.
 */
export function remediesOf(holder, { fix, fixes, environment }) {
  const holding = environment?.causes?.filter(({ verdict }) => verdict === "confirmed") ?? [];
  return distinct(
    [fix, ...fixes]
      .filter(({ status }) => status !== "none")
      .map((one) => ({ ...one, holder, holds: holding.some(({ title }) => title === one.cause) })),
  );
}

/** @param {Remedy[]} remedies */
export function distinct(remedies) {
  return remedies.filter((remedy, index) => remedies.findIndex(({ text }) => text === remedy.text) === index);
}

/** @param {Remedy} remedy */
export function mayWork(remedy) {
  return remedy.status !== "failed";
}

/**
 * @param {string} code
 * @param {string[]} commands Those in it.
 * @returns {[string, string][] | null} Each with the comments above and beside it; null if `code` holds more.
 */
function splitAtCommands(code, commands) {
  /** @type {[string, string][]} */
  const pieces = [];
  let rest = code;
  for (const one of commands.toSorted((a, b) => code.indexOf(a) - code.indexOf(b))) {
    const start = rest.indexOf(one);
    const end = `${rest}\n`.indexOf("\n", start + one.length);
    const around = `${rest.slice(0, start)}\n${rest.slice(start + one.length, end)}`;
    if (start < 0 || /[^\s$>]/.test(around.replace(/#.*/g, ""))) return null;
    pieces.push([one, rest.slice(0, end).trim()]);
    rest = rest.slice(end);
  }
  return rest.trim() ? null : pieces;
}

/**
 * The text, with a copy button on each command and short snippet. A command that does not stand
 * in a block of nothing but commands is repeated below.
 * @param {Fix} fix
 */
export function fixText({ text, text_html, cause, commands = [] }) {
  const body = prose(text, text_html);
  // A known error's fix opens with its cause, which callers show as a heading.
  const opening = (body.querySelector("p") ?? body).firstChild;
  if (cause && opening instanceof Text && opening.data.startsWith(`${cause}. `))
    opening.deleteData(0, `${cause}. `.length);
  const unplaced = new Set(commands);
  for (const block of body.querySelectorAll("pre")) {
    const code = (block.textContent ?? "").trimEnd();
    const inside = commands.filter((one) => code.includes(one));
    const pieces = splitAtCommands(code, inside);
    if (pieces) {
      block.replaceWith(...pieces.map(([one, annotated]) => command(one, annotated)));
      for (const one of inside) unplaced.delete(one);
    } else if (!inside.length && code.split("\n").length <= LONGEST_SNIPPET) block.replaceWith(command(code));
  }
  body.append(...[...unplaced].map((one) => command(one)));
  return body;
}

/**
 * @param {Quotation} quotation
 * @param {string} thread
 */
function authorOf({ author, comment }, thread) {
  if (comment === undefined) return author;
  const post = comment < 0 ? "report" : "comment";
  return h("a", { href: addressOf(thread, comment) }, author ? `${author}'s ${post}` : `the ${post}`);
}

/** @param {Remedy} remedy */
function provenance(remedy) {
  const { origin, status, author, confirmed_by, from, holder } = remedy;
  if (origin === "known") return null;
  const source = authorOf(remedy, from ?? holder);
  return meta(
    source && ["From ", source, from && ` in ${shownId(from)}`],
    day(remedy.date),
    origin === "maintainer" && `${remedy.comment === undefined ? "Written" : "Pinned"} by a maintainer`,
    confirmed_by &&
      origin !== "maintainer" &&
      `Worked for ${confirmed_by === author ? "its author" : confirmed_by}`,
    status === "suggested" && "Nobody has confirmed it",
    remedy.fixed_in && h("strong", {}, `Fixed in ${remedy.fixed_in}`),
    remedy.change && outsideLink(remedy.change, remedy.change.replace(/^https?:\/\/[^/]+\//, "")),
  );
}

/**
 * @param {Remedy} remedy
 * @param {boolean} [badged] False where its badge is already in sight.
 */
export function remedyBlock(remedy, badged = true) {
  const installed = remedy.already_installed;
  return h(
    "div",
    `remedy ${remedy.status}`,
    badged && fixBadge(remedy.status),
    remedy.cause &&
      h(
        "p",
        {},
        h("span", "muted", remedy.holds ? "The cause: " : "A possible cause: "),
        h("strong", {}, remedy.cause),
      ),
    mayWork(remedy) ? fixText(remedy) : prose(remedy.text, remedy.text_html),
    remedy.cost && h("p", "caution", h("strong", {}, "The catch: "), remedy.cost),
    installed &&
      h("p", "caution", `You have ${installed}, which already has this fix: a regression, or another fault.`),
    provenance(remedy),
  );
}

/**
 * What stands in for the fix of a thread that has none.
 * @param {string} thread
 * @param {Fix} fix
 */
export function noFixBlock(thread, { explanation }) {
  if (!explanation) return h("div", "remedy", h("p", "muted", "Nobody in this thread has found a fix."));
  const source = authorOf(explanation, thread);
  return h(
    "div",
    "remedy",
    h("p", "muted", "Nobody in this thread has found a fix, but it has a diagnosis:"),
    prose(explanation.text, explanation.text_html),
    meta(source && ["From ", source]),
  );
}

/**
 * The remedies that come after the best, and those that were tried in vain.
 * @param {Remedy[]} remedies
 */
export function lesserRemedies(remedies) {
  const others = remedies.filter(mayWork);
  const failed = remedies.filter((remedy) => !mayWork(remedy));
  const tried = fold(
    "What others tried in vain",
    failed.map((one) => remedyBlock(one, false)),
  );
  tried.open = failed.length <= MOST_FAILED_SHOWN;
  return [
    others.length > 0 &&
      fold(
        counted(others.length, "other remedy", "other remedies"),
        others.map((one) => remedyBlock(one)),
      ),
    failed.length > 0 && tried,
  ];
}
