// Markdown that the server has rendered: the only HTML that the page inserts.
import { h } from "./dom.js";
import { outsideLink } from "./links.js";

/**
 * @param {string | undefined} text The Markdown, shown as it is if it was too long to render.
 * @param {string | undefined} html
 */
export function prose(text, html) {
  if (html === undefined) return h("div", "prose verbatim", text);
  const template = h("template");
  // eslint-disable-next-line no-restricted-properties -- cmark-gfm's safe output, with no images
  template.innerHTML = html;
  const { content } = template;
  for (const link of content.querySelectorAll("a"))
    link.replaceWith(
      outsideLink(link.getAttribute("href"), link.textContent?.trim() ? [...link.childNodes] : "link"),
    );
  // A post's headings are no part of the page's outline.
  for (const heading of content.querySelectorAll("h1, h2, h3, h4, h5, h6"))
    heading.replaceWith(h("p", "heading", [...heading.childNodes]));
  for (const scroller of content.querySelectorAll("pre, table")) scroller.setAttribute("tabindex", "0");
  return h("div", "prose", content);
}

/**
 * A sentence whose only Markdown is `code`.
 * @param {string} text
 */
export function sentence(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}
