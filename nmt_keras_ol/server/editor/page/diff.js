// How one text differs from another, word by word.

import { element } from "./dom.js";
import { marksPattern, withChips } from "./marks.js";

const WORD = String.raw`[\p{L}\p{M}\p{N}]+['’]?|.`;
const MOST_CELLS = 1e6;

// Runs of [kind, text], where the kind is "same", "del" or "ins".
function runs(before, after, marks) {
  const unit = new RegExp(marks.length ? `${marksPattern(marks)}|${WORD}` : WORD, "gsu");
  const [a, b] = [before, after].map((text) => text.match(unit) ?? []);
  if (a.length * b.length > MOST_CELLS) return [["same", after]];
  const shared = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const both = a[i] === b[j] ? shared[i + 1][j + 1] + a[i].length : 0;
      shared[i][j] = Math.max(both, shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const found = [];
  let [removed, added] = ["", ""];
  const flush = () => {
    found.push(["del", removed], ["ins", added]);
    [removed, added] = ["", ""];
  };
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    // A space alone between two changes would only make them harder to read.
    if (a[i] === " " && b[j] === " " && removed + added && a[i + 1] !== b[j + 1]) {
      [removed, added] = [removed + a[i++], added + b[j++]];
    } else if (a[i] === b[j]) {
      flush();
      found.push(["same", a[i++]]);
      j++;
    } else if (j === b.length || (i < a.length && shared[i + 1][j] >= shared[i][j + 1])) {
      removed += a[i++];
    } else {
      added += b[j++];
    }
  }
  flush();
  return found.filter(([, text]) => text);
}

export const changes = (before, after, marks, { withRemoved = true } = {}) =>
  runs(before, after, marks)
    .filter(([kind]) => withRemoved || kind !== "del")
    .map(([kind, text]) => element(kind === "same" ? "span" : kind, {}, ...withChips(text, marks)));

// Where the selected part of `before` is in `after`. If words were replaced, it is on the new ones.
export function movedSelection(before, after, [start, end]) {
  const pieces = []; // What stayed, and each replacement as a whole
  for (const [kind, { length }] of runs(before, after, [])) {
    if (kind !== "ins" || pieces.at(-1)?.isSame !== false) pieces.push({ isSame: kind === "same", old: 0, fresh: 0 });
    if (kind !== "ins") pieces.at(-1).old += length;
    if (kind !== "del") pieces.at(-1).fresh += length;
  }
  const moved = (offset, isEnd) => {
    let [from, to] = [0, 0];
    for (const { isSame, old, fresh } of pieces) {
      if (offset < from + old + isEnd) return to + (isSame ? offset - from : isEnd && offset > from ? fresh : 0);
      [from, to] = [from + old, to + fresh];
    }
    return after.length;
  };
  const last = end === before.length ? after.length : moved(end, true);
  return [start === end ? last : Math.min(moved(start, false), last), last];
}
