// Small pieces that several pages are made of.
import { h } from "./dom.js";
import { counted, day, shownId } from "./format.js";
import { icon } from "./icons.js";
import { isWebUrl, linkTo, outsideLink, searchAddress } from "./links.js";

/** @typedef {[tone: string, icon: import("./icons.js").IconName, label: string]} Badge */

/** @type {Record<FixStatus, Badge>} */
const FIX_BADGES = {
  confirmed: ["good", "check", "Confirmed fix"],
  suggested: ["unsure", "maybe", "Suggested fix"],
  none: ["plain", "dash", "No known fix"],
  failed: ["bad", "cross", "Did not help"],
};

/** @type {Record<Verdict, Badge>} */
const VERDICT_BADGES = {
  confirmed: ["good", "check", "Fits your machine"],
  ruled_out: ["bad", "cross", "Ruled out"],
  unknown: ["plain", "question", "Not settled"],
};

/** @type {Record<Role, string>} */
const ROLE_NAMES = { cause: "Cause", symptom: "Symptom", warning: "Warning", noise: "Noise" };

/** @param {Badge} look */
export function badge([tone, picture, label]) {
  return h("span", `badge ${tone}`, icon(picture), label);
}

/** @param {FixStatus} status */
export function fixBadge(status) {
  return badge(FIX_BADGES[status]);
}

/** @param {Verdict} verdict */
export function verdictBadge(verdict) {
  return badge(VERDICT_BADGES[verdict]);
}

/** @param {Role} role */
export function roleTag(role) {
  return h("span", `role ${role}`, ROLE_NAMES[role]);
}

/** @param {string} name */
function labelLink(name) {
  return h("a", { class: "label", href: searchAddress({ label: name }) }, name);
}

/**
 * Short facts in a row.
 * @param {Child[]} items
 */
export function meta(...items) {
  return h(
    "div",
    "meta",
    items.filter(Boolean).map((item) => h("span", {}, item)),
  );
}

/** @param {Omit<Listed, "title" | "fix">} thread */
export function threadMeta({ id, state, created_at, comments, duplicate_of, url, labels = [] }) {
  return meta(
    state && h("span", `state ${state}`, icon(state), state === "open" ? "Open" : "Closed"),
    isWebUrl(url) ? outsideLink(url, [shownId(id), icon("out")]) : shownId(id),
    day(created_at),
    comments ? counted(comments, "comment") : null,
    duplicate_of && ["Duplicate of ", linkTo(duplicate_of)],
    labels.length > 0 && h("span", "row labels", labels.map(labelLink)),
  );
}

/**
 * @param {Child} summary
 * @param {Child[]} children
 */
export function fold(summary, ...children) {
  return h("details", "fold", h("summary", {}, summary), h("div", "stack", children));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function panel(title, ...children) {
  return h("section", "card panel stack", h("h2", "eyebrow", title), children);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return h("section", "stack", h("h2", {}, title), children);
}

/** @param {[term: string, value: Child][]} rows */
export function definitions(rows) {
  return h(
    "dl",
    "definitions",
    rows.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value))),
  );
}

/**
 * @param {string} title
 * @param {Child} lede
 */
export function pageHead(title, lede) {
  return h("header", "page-head", h("h1", {}, title), h("p", "muted", lede));
}

/**
 * In place of a list that has nothing in it.
 * @param {string} title
 * @param {Child} advice
 */
export function emptyState(title, advice) {
  return h("div", "empty", h("strong", {}, title), h("p", "muted", advice));
}

/**
 * @param {string} title
 * @param {string} why
 * @param {Child} wayOut
 * @returns {Page}
 */
export function blankPage(title, why, wayOut) {
  return { title, content: h("div", "blank stack", pageHead(title, why), wayOut) };
}

export function skeleton() {
  return h("div", { class: "skeleton", role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));
}
