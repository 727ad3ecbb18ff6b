// Numbers, dates and names as people read them.

/** A thread that came with no number is given one from here up, which means nothing to people. */
const FIRST_LOCAL_NUMBER = 1e12;
const KIB = 1024;

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {number} number */
export function figure(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [many]
 */
export function counted(count, noun, many = `${noun}s`) {
  return `${figure(count)} ${count === 1 ? noun : many}`;
}

/** @param {string | number | null | undefined} date */
export function day(date) {
  return date ? DAY.format(new Date(date)) : "";
}

/** @param {string | null} date */
export function moment(date) {
  return date ? MOMENT.format(new Date(date)) : "";
}

/** @param {number} mib */
export function memory(mib) {
  return mib < KIB ? `${mib} MiB` : `${Number((mib / KIB).toFixed(1))} GiB`;
}

/**
 * @param {string} text
 * @param {number} most
 */
export function shorten(text, most) {
  return text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** @param {{repo: string, number: number}} thread */
export function threadId({ repo, number }) {
  return `${repo}#${number}`;
}

/** @param {string} id A thread's or a known error's. */
export function shownId(id) {
  const [repo, number] = id.replace(/^known:/, "").split("#");
  return number && Number(number) < FIRST_LOCAL_NUMBER ? id : repo;
}

/** @param {string} title A thread may have none. */
export function shownTitle(title) {
  return title.trim() || "Untitled";
}
