// A segment's tags and placeholders in a text, and text with them drawn as chips.

import { element } from "./dom.js";

export const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

export const spansOf = (text, pattern, className) =>
  [...text.matchAll(pattern)].map(({ 0: found, index }) => ({ start: index, end: index + found.length, className }));

export const overlap = (a, b) => a.start < b.end && b.start < a.end;

export const marksPattern = (marks) => marks.toSorted((a, b) => b.length - a.length).map(escaped).join("|");

export const markSpans = (text, marks) =>
  marks.length ? spansOf(text, new RegExp(marksPattern(marks), "g"), "chip") : [];

// Those of the source that `text` still lacks, in order.
export function missingMarks({ text, marks }) {
  const missing = [...marks];
  for (const { start, end } of markSpans(text, marks)) {
    const place = missing.indexOf(text.slice(start, end));
    if (place >= 0) missing.splice(place, 1);
  }
  return missing;
}

// The server checks more, but this needs no answer from it.
export const hasItsMarks = (each) =>
  !missingMarks(each).length && markSpans(each.text, each.marks).length === each.marks.length;

// Of spans that overlap, the first in the list is drawn.
export function decorated(text, spans) {
  const kept = [];
  for (const span of spans) if (!kept.some((other) => overlap(span, other))) kept.push(span);
  const parts = [];
  let position = 0;
  for (const { start, end, className, title = "" } of kept.sort((a, b) => a.start - b.start)) {
    parts.push(text.slice(position, start), element("span", { className, title }, text.slice(start, end)));
    position = end;
  }
  return [...parts, text.slice(position)];
}

export const withChips = (text, marks, others = []) => decorated(text, [...markSpans(text, marks), ...others]);
