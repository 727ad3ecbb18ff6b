// A log's lines as a terminal would have left them.

// eslint-disable-next-line no-control-regex -- colours, titles and other escape sequences
const CONTROLS = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?)?|[\x00-\x08\x0b-\x1f\x7f]/g;

/**
 * The server counts lines by LF alone, and so must the page.
 * @param {string} log
 */
export function linesOf(log) {
  return log.trimEnd().split("\n");
}

/**
 * Without its colours, and of a progress bar only the last state.
 * @param {string} line
 */
export function plain(line) {
  const states = line.split("\r").map((state) => state.replace(CONTROLS, ""));
  return states.findLast((state) => state.trim()) ?? "";
}
