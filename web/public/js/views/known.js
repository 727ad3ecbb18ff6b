// The known errors: their list, and a page for each.
import { ask } from "../answer/inquiry.js";
import { call, encodePath, listKnown } from "../api.js";
import { rename } from "../router.js";
import { actionButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { fixText } from "../ui/fix.js";
import { counted } from "../ui/format.js";
import { linkTo, outsideLink } from "../ui/links.js";
import { definitions, emptyState, fixBadge, fold, pageHead, panel, roleTag, section } from "../ui/parts.js";
import { prose, sentence } from "../ui/prose.js";

const CHECKS = { confirms: "Holds when", rules_out: "Ruled out when" };

/**
 * @param {KnownSummary[]} known
 * @param {string} words
 */
export function knownWith(known, words) {
  const wanted = words.toLowerCase().split(/\s+/);
  return known.filter(({ id, title, summary }) => {
    const text = `${id} ${title} ${summary}`.toLowerCase();
    return wanted.every((word) => text.includes(word));
  });
}

/** @param {KnownSummary} entry */
export function knownRow({ id, title, summary, role }) {
  return h(
    "li",
    {},
    h("div", {}, h("h3", {}, linkTo(id, title)), h("p", "muted", sentence(summary))),
    roleTag(role),
  );
}

/** @param {string} words */
async function listPage(words) {
  const known = (await listKnown()).sort((a, b) => a.title.localeCompare(b.title, "en"));
  const filter = h("input", {
    type: "search",
    value: words,
    "aria-label": "Filter",
    placeholder: "Filter: driver, nccl, memory",
  });
  const list = h("div");
  const draw = () => {
    const rows = knownWith(known, filter.value).map(knownRow);
    const none = emptyState(
      "No known error has those words",
      "Only names and summaries are searched here. To look up a message, match it as a log.",
    );
    fill(list, section(counted(rows.length, "known error"), rows.length ? h("ul", "card rows", rows) : none));
  };
  filter.addEventListener("input", () => {
    rename(`#/known?${new URLSearchParams({ q: filter.value })}`);
    draw();
  });
  draw();
  const head = pageHead(
    "Known errors",
    "Faults that are recognised by their message, each with its causes and how to tell them apart.",
  );
  return { title: "Known errors", content: h("div", "narrow stack loose", head, filter, list) };
}

/** @param {Known["causes"][number]} cause */
function causeCard({ title, fix, checks }) {
  const rules = definitions(checks.map(({ kind, condition }) => [CHECKS[kind], h("code", {}, condition)]));
  return h(
    "article",
    "card panel stack",
    h("div", "row spread", h("h3", {}, title || "What to do"), fixBadge(fix.status)),
    fixText(fix),
    checks.length > 0 && fold("How a machine is checked for it", rules),
  );
}

/** @param {string} slug */
async function entryPage(slug) {
  /** @type {Known} */
  const entry = await call("GET", `known/${encodePath(slug)}?html=true`);
  const { title, example, causes, patterns, sources } = entry;
  const kind = h("div", "row", h("a", { href: "#/known" }, "Known errors"), roleTag(entry.role));
  const links = sources.map((url) => h("li", {}, outsideLink(url, url.replace(/^https?:\/\//, ""))));
  const content = h(
    "div",
    "stack loose",
    h("header", "page-head", kind, h("h1", {}, title), prose(entry.summary, entry.summary_html)),
    h(
      "div",
      "columns",
      h(
        "div",
        "lead stack loose",
        example &&
          section(
            "What it looks like",
            h("samp", "specimen", example.trimEnd()),
            actionButton("Match this example", () => ask(example, { count: false }), "small"),
          ),
        section(causes.length > 1 ? "Causes and fixes" : "Cause and fix", causes.map(causeCard)),
      ),
      h(
        "div",
        "side stack",
        panel(
          "Recognised by",
          h(
            "ul",
            "lines",
            patterns.map((pattern) => h("li", {}, h("samp", {}, pattern))),
          ),
        ),
        links.length > 0 && panel("Sources", h("ul", "lines", links)),
      ),
    ),
  );
  return { title, content };
}

/** @type {View} */
export function knownView({ rest, query }) {
  return rest.length ? entryPage(rest.join("/")) : listPage(query.get("q") ?? "");
}
