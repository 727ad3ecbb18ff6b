// Searching and browsing the threads.
import { call, listKnown, listRepos } from "../api.js";
import { rename } from "../router.js";
import { actionButton, actionForm, choice, field, submitButton } from "../ui/controls.js";
import { fill, h, reveal } from "../ui/dom.js";
import { shownTitle } from "../ui/format.js";
import { linkTo, searchAddress } from "../ui/links.js";
import { emptyState, fixBadge, pageHead, section, threadMeta } from "../ui/parts.js";
import { knownRow, knownWith } from "./known.js";

/** @typedef {Record<string, string>} Filters Named as the API names them. */

const MOST_KNOWN = 3;

/**
 * @param {Filters} filters
 * @param {string} [cursor]
 * @returns {Promise<{issues: Listed[], next: string | null}>}
 */
function fetchPage(filters, cursor = "") {
  const query = new URLSearchParams(Object.entries({ ...filters, cursor }).filter(([, value]) => value));
  return call("GET", `issues?${query}`);
}

/** @param {Listed} thread */
function threadRow(thread) {
  const title = h("h3", {}, linkTo(thread.id, shownTitle(thread.title)));
  return h(
    "li",
    {},
    h("div", {}, title, threadMeta(thread)),
    thread.fix.status !== "none" && fixBadge(thread.fix.status),
  );
}

/** @param {Filters} filters */
async function threadList(filters) {
  let page = await fetchPage(filters);
  if (!page.issues.length)
    return Object.values(filters).some(Boolean)
      ? emptyState("No thread matches", [
          "Try fewer words or filters. For a whole error, ",
          h("a", { href: "#/" }, "match the log"),
          ".",
        ])
      : emptyState("There are no threads yet", ["Add some with ", h("code", {}, "dejalog ingest"), "."]);
  const list = h("ul", "card rows", page.issues.map(threadRow));
  const more = actionButton("Show more", async () => {
    page = await fetchPage(filters, page.next ?? "");
    const rows = page.issues.map(threadRow);
    list.append(...rows);
    more.hidden = !page.next;
    if (rows.length) reveal(rows[0]);
  });
  more.hidden = !page.next;
  return [list, more];
}

/**
 * @param {Filters} filters
 * @param {KnownSummary[]} known
 */
async function resultsFor(filters, known) {
  const entries = filters.q ? knownWith(known, filters.q).slice(0, MOST_KNOWN) : [];
  return [
    entries.length > 0 && section("Known errors", h("ul", "card rows", entries.map(knownRow))),
    section("Threads", await threadList(filters)),
  ];
}

/** @type {(route: Route) => Promise<Page>} */
export async function searchView({ query }) {
  const [repos, known] = await Promise.all([listRepos(), listKnown()]);
  /** @param {string} name */
  const asked = (name) => query.get(name) ?? "";
  const controls = {
    q: h("input", {
      type: "search",
      value: asked("q"),
      maxlength: 1000,
      "aria-label": "Words to search for",
      placeholder: "A symbol, a message, a few words",
    }),
    repo: choice(
      [["", "Any"], ...repos.map(({ name }) => /** @type {[string, string]} */ ([name, name]))],
      asked("repo"),
    ),
    state: choice(
      [
        ["", "Any"],
        ["open", "Open"],
        ["closed", "Closed"],
      ],
      asked("state"),
    ),
    has_fix: choice(
      [
        ["", "Any"],
        ["true", "Has a fix"],
        ["false", "Has none"],
      ],
      asked("has_fix"),
    ),
    label: h("input", { type: "text", value: asked("label"), placeholder: "Any" }),
  };
  const filters = () =>
    Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value.trim()]));
  const results = h("div", "results stack loose", await resultsFor(filters(), known));
  const search = async () => {
    const address = searchAddress(filters());
    rename(address);
    fill(results, await resultsFor(filters(), known));
    // The form takes no submit while it is busy, so what was changed meanwhile is caught up here.
    if (results.isConnected && address !== searchAddress(filters())) await search();
  };
  const submit = submitButton("Search", "primary");
  const form = actionForm(
    "search stack",
    submit,
    search,
    h("div", "inline", controls.q, submit),
    h(
      "div",
      { class: "filters", onchange: () => form.requestSubmit() },
      field("Repository", controls.repo),
      field("State", controls.state),
      field("Fix", controls.has_fix),
      field("Label", controls.label),
    ),
  );
  const head = pageHead("Search", "Threads that hold every word, newest first.");
  return { title: "Search", content: h("div", "narrow stack loose", head, form, results), focus: controls.q };
}
