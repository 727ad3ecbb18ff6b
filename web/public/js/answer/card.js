// A finding as a card: in full for the best one, and with its fix folded for the others.
import { isWritable } from "../session.js";
import { h, joined } from "../ui/dom.js";
import { factRows } from "../ui/facts.js";
import { fixText, lesserRemedies, mayWork, noFixBlock, remedyBlock } from "../ui/fix.js";
import { counted, shownId, shownTitle } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { linkTo } from "../ui/links.js";
import { fixBadge, fold, meta, threadMeta, verdictBadge } from "../ui/parts.js";
import { prose } from "../ui/prose.js";
import { evidenceBlock } from "./evidence.js";
import { feedbackBlock } from "./feedback.js";

/** @import { Finding } from "./findings.js" */
/** @import { Jump } from "./evidence.js" */

const LEVELS = { strong: "Strong match", likely: "Likely match", weak: "Weak match" };

/** @param {Match} match */
function description(match) {
  if (match.kind === "known") return match.summary && prose(match.summary, match.summary_html);
  const { duplicates = [], duplicate_of } = match;
  return [
    // A match names its original only if that is not in the base, so there is no page to link to.
    threadMeta({ ...match, duplicate_of: null }),
    duplicate_of && meta(`Duplicate of ${shownId(duplicate_of)}`),
    duplicates.length > 0 &&
      meta([
        `${counted(duplicates.length, "duplicate")}: `,
        joined(
          duplicates.map((id) => linkTo(id)),
          ", ",
        ),
      ]),
  ];
}

/** @param {Match} partner */
function partnerBlock(partner) {
  const relation = partner.kind === "known" ? "Known error: " : "Reported in: ";
  const title = h("p", {}, h("span", "muted", relation), linkTo(partner.id, shownTitle(partner.title)));
  return h("div", "partner", title, description(partner));
}

/**
 * @param {Finding} finding
 * @param {"h2" | "h3"} rank
 */
function head({ match, status }, rank) {
  const { verdict } = match.environment;
  return h(
    "header",
    "finding-head",
    h(
      "div",
      "row",
      match.role !== "noise" && fixBadge(status),
      verdict !== "unknown" && verdictBadge(verdict),
      match.kind === "known" && h("span", "tag", icon("book"), "Known error"),
      match.role !== "noise" &&
        h("span", `level ${match.level}`, h("i"), h("i"), h("i"), LEVELS[match.level]),
    ),
    h(rank, {}, linkTo(match.id, shownTitle(match.title))),
    description(match),
  );
}

/**
 * In sight are the known error's best remedy and the thread's, and a second that the thread confirms,
 * since it may have had two faults. Whichever has the best of all comes first.
 * @param {Finding} finding
 * @param {Child} [introduction] Of the partner.
 */
function remedies({ match, partner, remedies: all }, introduction) {
  const usable = all.filter(mayWork);
  const thread = [match, partner].find((one) => one?.kind === "thread");
  const fromThread = usable
    .filter(({ origin }) => origin !== "known")
    .filter(({ status }, place) => place === 0 || (place === 1 && status === "confirmed"));
  const fromKnown = usable
    .filter(({ origin }) => origin === "known")
    .slice(0, partner || !fromThread.length ? 1 : 0);
  const shown = [...fromThread, ...fromKnown];
  /** @param {typeof all} some */
  const blocks = (some) => some.map((remedy) => remedyBlock(remedy, remedy !== usable[0]));
  const threadPart = [
    thread === partner && introduction,
    blocks(fromThread),
    thread && (!usable.length || thread.fix.explanation) && noFixBlock(thread.id, thread.fix),
  ];
  const knownPart = [thread !== partner && introduction, blocks(fromKnown)];
  return [
    usable[0]?.origin === "known" ? [knownPart, threadPart] : [threadPart, knownPart],
    lesserRemedies(all.filter((remedy) => !shown.includes(remedy))),
  ];
}

/**
 * @param {Finding} finding
 * @param {Jump} jump
 * @param {number} [most] Pairs of lines.
 */
function grounds({ match, partner }, jump, most) {
  const shown = partner?.kind === "thread" && partner.evidence.length ? partner : match;
  const theirs = factRows(shown.environment.reporter ?? {}).map(({ name, value }) =>
    name === "GPU" ? value : `${name} ${value}`,
  );
  return [
    evidenceBlock({ ...shown, evidence: shown.evidence.slice(0, most) }, jump),
    theirs.length > 0 && meta(`Their machine: ${theirs.join(" · ")}`),
  ];
}

/**
 * @param {Finding} finding
 * @param {Jump} jump
 */
export function bestCard(finding, jump) {
  const { match, partner } = finding;
  return h(
    "article",
    "card finding best echo stack",
    head(finding, "h2"),
    remedies(finding, partner && partnerBlock(partner)),
    grounds(finding, jump),
    isWritable() && feedbackBlock(match),
  );
}

/**
 * @param {Finding} finding
 * @param {Jump} jump
 * @param {boolean} [unfolded]
 */
export function otherCard(finding, jump, unfolded = false) {
  const { match, partner, status } = finding;
  const { verdict, reasons } = match.environment;
  const isHarmless = match.kind === "known" && match.role === "noise";
  const hasAdvice = !isHarmless && (finding.remedies.length > 0 || Boolean(match.fix.explanation));
  const advice =
    hasAdvice && fold(status === "none" ? "What the thread found" : "The fix", remedies(finding));
  if (advice) advice.open = unfolded;
  return h(
    "article",
    "card finding stack",
    head(finding, "h3"),
    verdict !== "unknown" && h("p", `reason ${verdict}`, reasons.join(" ")),
    partner && partnerBlock(partner),
    isHarmless && fixText(match.fix),
    grounds(finding, jump, 1),
    advice,
    isWritable() && feedbackBlock(match),
  );
}
