// The errors that people paste most, with those that nothing answers first.
import { call } from "../api.js";
import { refresh } from "../router.js";
import { mayCurate } from "../session.js";
import { actionButton, toast } from "../ui/controls.js";
import { fill, h, reveal, svg } from "../ui/dom.js";
import { counted, day, figure, shorten } from "../ui/format.js";
import { linkTo } from "../ui/links.js";
import { emptyState, fixBadge, meta, pageHead, section } from "../ui/parts.js";

/** @typedef {{counting: boolean, first_day: string, errors: FrequentError[]}} Listing */

const PERIODS = [7, 30, 90];
const USUAL_PERIOD = 30;
const MOST_LISTED = 100;
const LONGEST_EXAMPLE = 300;
const DAY_MS = 86_400_000;
const CHART_HEIGHT = 36;
const BAR_WIDTH = 0.75;

/**
 * A bar a day, each chart to its own scale.
 * @param {number[]} counts
 * @param {string} firstDay
 */
function trend(counts, firstDay) {
  const peak = Math.max(...counts, 1);
  /** @param {number} index */
  const dateOf = (index) => day(Date.parse(firstDay) + index * DAY_MS);
  const bars = counts.map((count, x) => {
    const height = count ? Math.max((count / peak) * CHART_HEIGHT, 3) : 1;
    const shape = { class: count ? "some" : "none", x, y: CHART_HEIGHT - height, width: BAR_WIDTH, height };
    return svg("rect", shape, svg("title", {}, `${dateOf(x)}: ${figure(count)}`));
  });
  const label = `Pastes a day, at most ${figure(peak)}, on ${dateOf(counts.lastIndexOf(peak))}`;
  const frame = { viewBox: `0 0 ${counts.length} ${CHART_HEIGHT}`, preserveAspectRatio: "none" };
  return svg("svg", { class: "trend", role: "img", "aria-label": label, ...frame }, bars);
}

/**
 * @param {FrequentError} error
 * @param {HTMLElement} row
 */
function actions({ id, example }, row) {
  const silence = async () => {
    /** @type {{id: number}} */
    const mark = await call("POST", "noise", { line: example });
    const undo = actionButton("Undo", () => call("DELETE", `marks/${mark.id}`).then(refresh), "small");
    fill(row, h("p", "muted", "Marked as noise: it no longer counts as an error."), undo);
    reveal(undo);
  };
  const forget = async () => {
    await call("DELETE", `errors/${id}`);
    await refresh();
    toast("Its line and its counts are erased.");
  };
  return h(
    "div",
    "row actions",
    actionButton("Mark as noise", silence, "small quiet"),
    actionButton("Forget", forget, "small quiet"),
  );
}

/**
 * @param {FrequentError} error
 * @param {string} firstDay
 */
function errorRow(error, firstDay) {
  const { example, answer, count } = error;
  const row = h("li", "frequent");
  const about = meta(
    answer && fixBadge(answer.fix),
    answer && linkTo(answer.id),
    `Seen ${[...new Set([error.first_seen, error.last_seen].map(day))].join(" to ")}`,
    mayCurate() && actions(error, row),
  );
  const chart = h("div", "chart", h("strong", {}, counted(count, "paste")), trend(error.by_day, firstDay));
  fill(row, h("div", {}, h("samp", {}, shorten(example, LONGEST_EXAMPLE)), about), chart);
  return row;
}

/** @type {(route: Route) => Promise<Page>} */
export async function frequentView({ query }) {
  const days = PERIODS.find((period) => period === Number(query.get("days"))) ?? USUAL_PERIOD;
  const path = `errors?days=${days}&limit=${MOST_LISTED}`;
  /** @type {[Listing, Listing]} */
  const [unanswered, all] = await Promise.all([call("GET", `${path}&unanswered=true`), call("GET", path)]);
  /** @type {(title: string, errors: FrequentError[]) => Child} */
  const list = (title, errors) =>
    errors.length > 0 &&
    section(
      title,
      h(
        "ul",
        "card rows",
        errors.map((error) => errorRow(error, all.first_day)),
      ),
    );
  const periods = PERIODS.map((period) =>
    h("a", { href: `#/errors?days=${period}`, "aria-current": period === days && "true" }, `${period} days`),
  );
  const content = h(
    "div",
    "stack loose",
    h(
      "div",
      "row spread",
      pageHead(
        "Frequent errors",
        "What people paste most. An unanswered one is a fix waiting to be written.",
      ),
      h("nav", { class: "segments", "aria-label": "Period" }, periods),
    ),
    !all.counting && h("p", "caution", "This server is not counting pasted errors."),
    list("Unanswered", unanswered.errors),
    list(
      "Answered",
      all.errors.filter((error) => error.answer),
    ),
    !all.errors.length &&
      emptyState(
        `No error was pasted in the last ${days} days`,
        "Each log that is matched adds its main errors here, redacted.",
      ),
  );
  return { title: "Frequent errors", content };
}
