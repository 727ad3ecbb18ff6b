// The bot: the comments that wait for approval, and its health.
import { call } from "../api.js";
import { refresh } from "../router.js";
import { mayCurate } from "../session.js";
import { actionButton, toast } from "../ui/controls.js";
import { h, joined } from "../ui/dom.js";
import { figure, moment, shownId, threadId } from "../ui/format.js";
import { linkTo } from "../ui/links.js";
import { badge, definitions, emptyState, meta, pageHead, panel, section } from "../ui/parts.js";
import { prose } from "../ui/prose.js";

const MODES = { draft: "Drafts wait for approval", post: "Posts by itself", off: "Writes nothing" };
const CREDENTIALS = { token: "A token", app: "A GitHub App" };

/** @param {Draft} draft */
function draftCard(draft) {
  const id = threadId(draft);
  /** @type {(method: string, part: string, news: string) => () => Promise<void>} */
  const decide = (method, part, news) => async () => {
    // A failure often means that someone else has decided, so the list is renewed then too.
    await call(method, `bot/drafts/${draft.id}${part}`).finally(refresh);
    toast(news);
  };
  return h(
    "article",
    "card post draft",
    h(
      "header",
      "row",
      h("h3", {}, h("span", {}, "For "), linkTo(id)),
      h("span", "muted", moment(draft.created_at)),
    ),
    prose(draft.body, draft.body_html),
    h(
      "footer",
      "stack",
      meta(
        draft.matches.length > 0 && [
          "Based on ",
          joined(
            draft.matches.map((match) => linkTo(match)),
            ", ",
          ),
        ],
        draft.labels.length > 0 && `Would add the labels ${draft.labels.join(", ")}`,
      ),
      mayCurate() &&
        h(
          "div",
          "row",
          actionButton(
            "Approve and post",
            decide("POST", "/approve", `Approved. The bot will comment on ${shownId(id)}.`),
            "primary",
          ),
          actionButton("Discard", decide("DELETE", "", "The draft is discarded.")),
        ),
    ),
  );
}

/** @param {BotHealth} health */
function condition({ mode, repos, signed_in, last_error, last_success }) {
  if (mode === "off") return badge(["plain", "dash", "Switched off"]);
  if (!repos.length) return badge(["plain", "dash", "Not set up"]);
  if (last_error && last_error.at >= (last_success?.at ?? ""))
    return badge(["bad", "cross", "Its last job failed"]);
  return badge(signed_in ? ["good", "check", "Working"] : ["unsure", "maybe", "Cannot post"]);
}

/** @param {BotHealth} health */
function healthPanel(health) {
  /** @param {BotHealth["last_error"]} last */
  const outcome = (last) => (last ? [moment(last.at), h("div", "muted", last.message)] : "None");
  return panel(
    "Health",
    h("div", "row spread", condition(health), actionButton("Refresh", refresh, "small quiet")),
    definitions([
      ["Mode", MODES[health.mode]],
      ["Repositories", health.repos.join(", ") || "None"],
      ["Signs in with", health.signed_in ? CREDENTIALS[health.signed_in] : "Nothing"],
      ["Webhook", health.webhook ? "On" : "No secret set"],
      ["Jobs waiting", figure(health.queue_depth)],
      ["Jobs given up", figure(health.failed)],
      ["Posts, last hour", figure(health.posts_last_hour)],
      ["Last success", outcome(health.last_success)],
      ["Last error", outcome(health.last_error)],
    ]),
  );
}

/** @type {(route: Route) => Promise<Page>} */
export async function botView({ query }) {
  const after = Number(query.get("after")) || 0;
  /** @type {[BotHealth, {drafts: Draft[], next: number | null}]} */
  const [health, { drafts, next }] = await Promise.all([
    call("GET", "bot"),
    call("GET", `bot/drafts?html=true&after=${after}`),
  ]);
  const advice = health.repos.length
    ? "When a new issue has a strong match, the bot's comment waits here."
    : ["The bot acts on no repository yet. Name yours in the setting ", h("code", {}, "bot.repos"), "."];
  const list = section(
    `Drafts${health.drafts ? ` (${figure(health.drafts)})` : ""}`,
    health.drafts ? drafts.map(draftCard) : emptyState("No draft is waiting", advice),
    h(
      "div",
      "row",
      after > 0 && h("a", { class: "button", href: "#/bot" }, "First drafts"),
      next !== null && h("a", { class: "button", href: `#/bot?after=${next}` }, "Later drafts"),
    ),
  );
  const head = pageHead("Bot", "It answers new issues that the knowledge base already explains.");
  const columns = h("div", "columns", h("div", "lead", list), h("div", "side", healthPanel(health)));
  return { title: "Bot", content: h("div", "stack loose", head, columns) };
}
