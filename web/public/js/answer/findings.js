// From the API's matches to what the page shows: a thread and the known error it names are one finding.
import { distinct, mayWork, remediesOf } from "../ui/fix.js";

/**
 * @typedef {object} Finding
 * @property {Match} match The better ranked of the two.
 * @property {Match | undefined} partner
 * @property {import("../ui/fix.js").Remedy[]} remedies Best first.
 * @property {FixStatus} status
 */

/** @param {Match} match */
function kindOf({ kind, level, role }) {
  // Known noise is weak beside a real failure, but no less sure.
  if (role === "noise" && (kind === "known" || level !== "weak")) return "harmless";
  return level === "weak" ? "weak" : "useful";
}

/**
 * @param {Match} a
 * @param {Match} b
 */
function arePartners(a, b) {
  return (a.known === b.id || b.known === a.id) && kindOf(a) === kindOf(b);
}

/**
 * @param {Match} match
 * @param {Match | undefined} partner
 * @returns {Finding}
 */
function findingOf(match, partner) {
  const all = distinct([match, partner].flatMap((one) => (one ? remediesOf(one.id, one) : [])));
  // A later thread of the same known error would only repeat that error's fix, so its own come first.
  const repeats = !partner && match.known;
  const own = all.filter((remedy) => !repeats || remedy.origin !== "known");
  const remedies = distinct([...own.filter(mayWork), ...all.filter(mayWork), ...all]);
  return { match, partner, remedies, status: remedies.find(mayWork)?.status ?? "none" };
}

/** @param {Answer} answer */
export function findingsOf({ matches }) {
  /** @type {Record<ReturnType<kindOf>, Finding[]>} */
  const findings = { useful: [], harmless: [], weak: [] };
  const left = new Set(matches);
  for (const match of left) {
    left.delete(match);
    const partner = [...left].find((other) => arePartners(match, other));
    if (partner) left.delete(partner);
    findings[kindOf(match)].push(findingOf(match, partner));
  }
  return findings;
}

/**
 * @param {Finding} finding
 * @param {LogError} error
 * @param {number} [depth] How many of a match's pairs of lines count.
 */
export function answers({ match, partner }, error, depth) {
  return [match, partner]
    .flatMap((one) => one?.evidence.slice(0, depth) ?? [])
    .some(
      ({ line = 0, yours }) => (line >= error.line && line <= error.end_line) || error.text.includes(yours),
    );
}
