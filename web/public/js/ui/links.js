// Addresses of the page's own views, and links that lead away from it.
import { encodePath } from "../api.js";
import { h } from "./dom.js";
import { shownId } from "./format.js";

/**
 * @param {string} id A thread's or a known error's.
 * @param {number} [comment] The post to land on; -1 is the opening one.
 */
export function addressOf(id, comment) {
  if (id.startsWith("known:")) return `#/known/${encodePath(id.slice("known:".length))}`;
  return `#/thread/${encodePath(id.replace("#", "/"))}${comment === undefined ? "" : `?comment=${comment}`}`;
}

/**
 * @param {string} id
 * @param {Child} [label]
 */
export function linkTo(id, label = shownId(id)) {
  return h("a", { href: addressOf(id) }, label);
}

/** @param {Record<string, string>} filters */
export function searchAddress(filters) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  return `#/search${`${query}` && `?${query}`}`;
}

/**
 * @param {string | null | undefined} url
 * @returns {url is string}
 */
export function isWebUrl(url) {
  return /^https?:\/\//i.test(url ?? "");
}

/**
 * A link to an address from a thread; only its label unless that is http(s). It opens a new tab,
 * since an answer does not outlive its page.
 * @param {string | null | undefined} url
 * @param {Child} label
 * @param {string} [style]
 */
export function outsideLink(url, label, style) {
  if (!isWebUrl(url)) return h("span", {}, label);
  return h("a", { href: url, class: style, target: "_blank", rel: "noopener noreferrer nofollow" }, label);
}

/**
 * In full and quoted for a shell, with whatever prefix a proxy has put before it.
 * @param {string} path
 */
export function shellUrl(path) {
  const { origin, pathname } = new URL(path, location.href);
  const url = origin + pathname;
  return /^[\w:/.%-]+$/.test(url) ? url : `'${url.replaceAll("'", "%27")}'`;
}
