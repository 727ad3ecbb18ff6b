// Shows the page that the URL's fragment names, and looks after the focus and the scroll position.
import { fill, landmark, reveal } from "./ui/dom.js";
import { skeleton } from "./ui/parts.js";

/** A page that comes sooner than this is shown with no placeholder before it. */
const PLACEHOLDER_DELAY_MS = 150;

const main = landmark("main");
/** @type {Map<string, number>} By history entry. */
const scrolled = new Map();
/** @type {View} */
let view;
let entry = "";
let latest = 0;

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** @returns {Route} */
export function currentRoute() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const [name = "", ...rest] = path.split("/").filter(Boolean).map(decode);
  return { name, rest, query: new URLSearchParams(query.join("?")) };
}

/** @returns {Promise<Page | null>} Null if a later request has overtaken this one. */
async function draw() {
  const mine = ++latest;
  const page = await view(currentRoute());
  if (mine !== latest) return null;
  document.title = `${page.title} · dejalog`;
  fill(main, page.content);
  return page;
}

function focusHeading() {
  const heading = main.querySelector("h1") ?? main;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

async function arrive() {
  const isFirst = !entry;
  scrolled.set(entry, scrollY);
  if (!history.state) history.replaceState(`${Math.random()}`, "");
  entry = history.state;
  const waiting = setTimeout(() => mine === latest && fill(main, skeleton()), PLACEHOLDER_DELAY_MS);
  const drawing = draw();
  const mine = latest;
  const page = await drawing;
  clearTimeout(waiting);
  if (!page) return;
  scrollTo(0, scrolled.get(entry) ?? 0);
  if (page.focus && !scrolled.get(entry)) reveal(page.focus);
  else if (!isFirst) focusHeading();
}

/** Draws the current page again in place, after what it shows has changed. */
export async function refresh() {
  const [top, focused] = [scrollY, document.activeElement?.id];
  if (!(await draw())) return;
  scrollTo(0, top);
  const successor = focused && document.getElementById(focused);
  if (successor) successor.focus({ preventScroll: true });
  else focusHeading();
}

/** @param {string} hash */
export function go(hash) {
  if (location.hash === hash) return refresh();
  history.pushState(null, "", hash);
  return arrive();
}

/**
 * Changes the address without drawing anything.
 * @param {string} hash
 */
export function rename(hash) {
  history.replaceState(history.state, "", hash);
}

/** @param {View} pageOf Must not fail. */
export function startRouter(pageOf) {
  view = pageOf;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", arrive);
  return arrive();
}
