// The table of pages, and the frame around them.
import { ApiError } from "./api.js";
import { currentRoute, refresh, startRouter } from "./router.js";
import { identify, isMaintainer, lacksToken, session, signOut } from "./session.js";
import { actionButton, messageOf } from "./ui/controls.js";
import { fill, h, landmark } from "./ui/dom.js";
import { blankPage } from "./ui/parts.js";
import { answerView } from "./views/answer.js";
import { botView } from "./views/bot.js";
import { frequentView } from "./views/frequent.js";
import { knownView } from "./views/known.js";
import { pasteView } from "./views/paste.js";
import { searchView } from "./views/search.js";
import { signInPage, signInView } from "./views/sign-in.js";
import { threadView } from "./views/thread.js";

/** @type {{name: string, view: View, label?: string, under?: string, maintainers?: boolean}[]} */
const PAGES = [
  { name: "", view: pasteView, label: "Match a log" },
  { name: "answer", view: answerView, under: "" },
  { name: "search", view: searchView, label: "Search" },
  { name: "thread", view: threadView, under: "search" },
  { name: "known", view: knownView, label: "Known errors" },
  { name: "errors", view: frequentView, label: "Frequent errors", maintainers: true },
  { name: "bot", view: botView, label: "Bot", maintainers: true },
  { name: "sign-in", view: signInView },
];

async function leave() {
  await signOut();
  await refresh();
}

function drawFrame() {
  const { name } = currentRoute();
  const section = PAGES.find((page) => page.name === name)?.under ?? name;
  const links = PAGES.filter((page) => page.label && (!page.maintainers || isMaintainer())).map((page) =>
    h("a", { href: `#/${page.name}`, "aria-current": page.name === section && "page" }, page.label),
  );
  const back = name === "sign-in" ? location.hash : `#/sign-in?${new URLSearchParams({ to: location.hash })}`;
  fill(landmark("sections"), links);
  fill(
    landmark("account"),
    session.caller?.name
      ? [h("span", "muted", session.caller.name), actionButton("Sign out", leave, "quiet")]
      : h("a", { class: "button quiet", href: back }, "Sign in"),
  );
  fill(landmark("version"), `dejalog ${session.caller?.version ?? ""}`);
}

/** @param {unknown} error */
function failurePage(error) {
  if (!(error instanceof ApiError)) reportError(error);
  if (error instanceof ApiError && error.status === 404) {
    const start = h("a", { class: "button", href: "#/search" }, "Search the knowledge base");
    const mayBePrivate = currentRoute().name === "thread" && !session.caller?.name;
    return blankPage(
      "Not found",
      error.message + (mayBePrivate ? " If it is private, sign in to see it." : ""),
      start,
    );
  }
  return blankPage("This page did not load", messageOf(error), actionButton("Try again", refresh));
}

/** @type {(route: Route) => Promise<Page>} */
async function pageOf(route) {
  const page = PAGES.find(({ name }) => name === route.name);
  drawFrame();
  try {
    if (!session.caller) await identify();
    if (!session.caller) return signInPage("This server needs a token for everything.", refresh);
    if (!page) throw new ApiError(404, "there is no such page");
    if (page.maintainers && !isMaintainer())
      return signInPage("This page needs a maintainer's token.", refresh);
    return await page.view(route);
  } catch (error) {
    if (!lacksToken(error)) return failurePage(error);
    await signOut();
    return signInPage("The server no longer accepts your token.", refresh);
  }
}

landmark("skip").addEventListener("click", (event) => {
  event.preventDefault();
  landmark("main").focus();
});
session.events.addEventListener("change", drawFrame);
startRouter(pageOf);
