// Where two lines differ, word by word.

/** @typedef {{text: string, differs: boolean}} Run */

/** Bounds the table below. What lies past it is not compared. */
const MAX_WORDS = 600;

/** @param {string} line */
function wordsOf(line) {
  return line.match(/\s*(?:[\p{L}\p{N}_]+|\S)/gu) ?? [];
}

/**
 * The places, on each side, of a longest common subsequence.
 * @param {string[]} left
 * @param {string[]} right
 */
function sharedPlaces(left, right) {
  const longest = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--)
    for (let j = right.length - 1; j >= 0; j--)
      longest[i][j] =
        left[i] === right[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
  const shared = [new Set(), new Set()];
  for (let i = 0, j = 0; i < left.length && j < right.length;) {
    if (left[i] === right[j]) {
      shared[0].add(i++);
      shared[1].add(j++);
    } else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return shared;
}

/**
 * @param {string} yours
 * @param {string} theirs
 * @returns {Run[][]} The runs of each. Spacing makes no difference.
 */
export function diff(yours, theirs) {
  const sides = [wordsOf(yours), wordsOf(theirs)];
  const [left, right] = sides.map((words) => words.slice(0, MAX_WORDS).map((word) => word.trim()));
  return sharedPlaces(left, right).map((shared, side) => {
    /** @type {Run[]} */
    const runs = [];
    sides[side].forEach((word, place) => {
      const differs = place < MAX_WORDS && !shared.has(place);
      const last = runs.at(-1);
      if (last?.differs === differs) last.text += word;
      else if (last && differs) {
        last.text += word.slice(0, -word.trim().length);
        runs.push({ text: word.trim(), differs });
      } else runs.push({ text: word, differs });
    });
    return runs;
  });
}
