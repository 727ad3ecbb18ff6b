// A thread's own page: its fix first, then the conversation.
import { call, threadPath } from "../api.js";
import { mayCurate } from "../session.js";
import { duplicatePanel, fixPanel, postActions } from "../thread/rulings.js";
import { labelsPanel } from "../thread/labels.js";
import { h } from "../ui/dom.js";
import { factRows } from "../ui/facts.js";
import { lesserRemedies, mayWork, noFixBlock, remediesOf, remedyBlock } from "../ui/fix.js";
import { day, shorten, shownTitle, threadId } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { addressOf, linkTo } from "../ui/links.js";
import { definitions, fixBadge, panel, roleTag, section, threadMeta } from "../ui/parts.js";
import { prose } from "../ui/prose.js";

const MAINTAINERS = ["OWNER", "MEMBER", "COLLABORATOR"];
const OPENING = -1;
const MOST_ERRORS = 5;
const LONGEST_ERROR = 240;

/** @param {Thread} thread */
function fixCard(thread) {
  const remedies = remediesOf(threadId(thread), thread);
  const best = remedies.find(mayWork);
  return h(
    "section",
    "card finding best echo stack",
    h("h2", "row", fixBadge(best?.status ?? "none")),
    best ? remedyBlock(best, false) : noFixBlock(threadId(thread), thread.fix),
    lesserRemedies(remedies.filter((remedy) => remedy !== best)),
  );
}

/**
 * @param {Thread} thread
 * @param {Post} post
 * @param {number} index As the API counts comments.
 */
function postCard(thread, post, index) {
  const offered = thread.fixes.find((fix) => fix.comment === index && !fix.from);
  const { login } = post.user;
  const byline = h(
    "header",
    "row",
    h("strong", {}, login || "Someone"),
    MAINTAINERS.includes(post.author_association ?? "") && h("span", "tag", "Maintainer"),
    login && login === thread.user.login && h("span", "tag", "Reporter"),
    h("a", { class: "muted", href: addressOf(threadId(thread), index) }, day(post.created_at) || "Link"),
    offered && fixBadge(offered.status),
  );
  return h(
    "article",
    { class: "card post", id: `post-${index}` },
    byline,
    post.body.trim() ? prose(post.body, post.body_html) : h("p", "prose muted", "No text."),
    mayCurate() && postActions(thread, index, offered),
  );
}

/** @param {Thread} thread */
function sidePanels(thread) {
  const errors = thread.errors
    .slice(0, MOST_ERRORS)
    .map(({ role, text }) => h("li", {}, roleTag(role), h("samp", {}, shorten(text, LONGEST_ERROR))));
  const facts = factRows(thread.facts);
  const duplicates = thread.duplicates.map((id) => h("li", {}, linkTo(id)));
  return [
    mayCurate() && [labelsPanel(thread), fixPanel(thread), duplicatePanel(thread)],
    errors.length > 0 && panel("Errors in it", h("ul", "lines", errors)),
    facts.length > 0 &&
      panel("The reporter's machine", definitions(facts.map(({ name, value }) => [name, value]))),
    duplicates.length > 0 && panel("Duplicates", h("ul", "lines", duplicates)),
  ];
}

/** @type {(route: Route) => Promise<Page>} */
export async function threadView({ rest: [owner = "", name = "", number = ""], query }) {
  /** @type {Thread} */
  const thread = await call("GET", `${threadPath({ repo: `${owner}/${name}`, number })}?html=true`);
  const title = shownTitle(thread.title);
  const posts = [thread, ...thread.comments].map((post, place) => postCard(thread, post, place + OPENING));
  const about = threadMeta({
    ...thread,
    id: threadId(thread),
    url: thread.html_url,
    comments: thread.comments.length,
    labels: thread.labels.map((label) => label.name),
  });
  const content = h(
    "div",
    "stack loose",
    h(
      "header",
      "page-head",
      thread.private && h("span", "tag", icon("lock"), "Private"),
      h("h1", {}, title),
      about,
    ),
    h(
      "div",
      "columns",
      h("div", "lead", fixCard(thread)),
      h("div", "side stack", sidePanels(thread)),
      h("div", "rest", section("Conversation", posts)),
    ),
  );
  const focus = posts.find(({ id }) => id === `post-${query.get("comment")}`);
  focus?.classList.add("linked");
  return { title, content, focus };
}
