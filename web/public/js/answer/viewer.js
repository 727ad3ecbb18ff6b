// A scrolling view of a log of any length. Only the rows in sight are in the document.
import { fill, h } from "../ui/dom.js";
import { shorten } from "../ui/format.js";
import { plain } from "./lines.js";

const ROW_PX = 22;
const SPARE_ROWS = 10;
const LONGEST_ROW = 4000;
/** Browsers cap an element's height, so past this a pixel of scrolling passes more than a pixel of log. */
const TALLEST_PX = 8_000_000;
/** A shorter message would be taken for a repeat in lines that are none. */
const SHORTEST_REPEAT = 12;

/** @param {string} text */
function shapeOf(text) {
  return text.replace(/\d+/g, "0");
}

export class LogViewer {
  #lines;
  #errors;
  #repeats;
  #rows = h("div", "log-rows");
  #sheet = h("div", "log-sheet", this.#rows);
  #top = 0;
  /** The line that was last jumped to, from 1. */
  current = 0;
  element = h(
    "div",
    { class: "log", tabindex: 0, role: "group", "aria-label": "The log's lines" },
    this.#sheet,
  );

  /**
   * @param {string[]} lines
   * @param {LogError[]} errors
   */
  constructor(lines, errors) {
    this.#lines = lines;
    this.#errors = errors;
    this.#repeats = errors
      .filter(({ count }) => count > 1)
      .flatMap(({ line, text, role }) =>
        [text, plain(lines[line - 1] ?? "")].map((one) => ({ shape: shapeOf(one), role })),
      )
      .filter(({ shape }) => shape.length >= SHORTEST_REPEAT);
    const longest = lines.reduce((most, line) => Math.max(most, line.length), 0);
    const { style } = this.element;
    style.setProperty("--row", `${ROW_PX}px`);
    style.setProperty("--digits", `${String(lines.length).length}ch`);
    style.setProperty("--columns", `${Math.min(longest, LONGEST_ROW)}ch`);
    this.#sheet.style.height = `${Math.min(lines.length * ROW_PX, TALLEST_PX)}px`;
    this.#top = Math.max((errors[0]?.line ?? lines.length) - SPARE_ROWS, 0) * ROW_PX;
    this.element.addEventListener("scroll", () => this.#followScroll(), { passive: true });
    // An element that has been out of the document comes back scrolled to its start.
    new ResizeObserver(() => this.#scrollTo(this.#top)).observe(this.element);
  }

  /** @param {number} line */
  show(line) {
    this.current = line;
    this.element.scrollLeft = 0;
    this.#scrollTo((line - 0.5) * ROW_PX - this.element.clientHeight / 2);
    this.#showMessage();
  }

  /** A logger's prefix may push the message itself out of sight. */
  #showMessage() {
    const row = this.#rows.querySelector("[aria-current]")?.firstChild;
    const message = this.#errors.find(({ line }) => line === this.current)?.text.slice(0, SHORTEST_REPEAT);
    if (!(row instanceof Text) || !message || !row.data.includes(message)) return;
    const start = new Range();
    start.setStart(row, row.data.indexOf(message));
    start.setEnd(row, start.startOffset + 1);
    const { left, width } = this.element.getBoundingClientRect();
    const offset = start.getBoundingClientRect().left - left;
    if (offset > width / 2) this.element.scrollLeft = offset - width / 4;
  }

  /** Pixels of log to a pixel of scrolling. */
  get #scale() {
    const [whole, visible] = [this.#lines.length * ROW_PX, this.element.clientHeight];
    return whole > TALLEST_PX ? (whole - visible) / (TALLEST_PX - visible) : 1;
  }

  /** @param {number} top */
  #scrollTo(top) {
    if (!this.element.isConnected) return;
    this.element.scrollTop = top / this.#scale;
    this.#followScroll();
  }

  #followScroll() {
    const { scrollTop, clientHeight } = this.element;
    this.#top = scrollTop * this.#scale;
    const first = Math.max(Math.floor(this.#top / ROW_PX) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil((this.#top + clientHeight) / ROW_PX) + SPARE_ROWS, this.#lines.length);
    this.#rows.style.top = `${scrollTop + first * ROW_PX - this.#top}px`;
    fill(
      this.#rows,
      this.#lines.slice(first, end).map((line, index) => this.#row(first + index + 1, line)),
    );
  }

  /**
   * An answer places only the first of an error's repeats.
   * @param {number} number
   * @param {string} text
   */
  #roleOf(number, text) {
    const shape = shapeOf(text);
    const error = this.#errors.find(({ line, end_line }) => number >= line && number <= end_line);
    return (error ?? this.#repeats.find((repeat) => shape.includes(repeat.shape)))?.role ?? "";
  }

  /**
   * @param {number} number
   * @param {string} line
   */
  #row(number, line) {
    const text = shorten(plain(line), LONGEST_ROW);
    const attributes = {
      class: `log-row ${this.#roleOf(number, text)}`,
      "data-line": number,
      "aria-current": number === this.current && "true",
    };
    return h("div", attributes, text);
  }
}
