// The box in which the active segment is typed. It shows the store's text, and holds none of its own.
// The chips are drawn behind a plain text area, so that spelling checks and input methods still work.

import { type } from "./actions.js";
import { Completion } from "./completion.js";
import { say } from "./controls.js";
import { movedSelection } from "./diff.js";
import { byId, emit, on } from "./dom.js";
import { markSpans, missingMarks, withChips } from "./marks.js";
import { endRun } from "./steps.js";
import { activeSegment, isUntouched, store } from "./store.js";

export const editing = byId("editing");
export const box = byId("target");
const backdrop = byId("backdrop");
export const completion = new Completion(box, byId("completion"));
let shown = { number: null, text: "", source: "" };
let selectionBefore = null;

const selection = () => [box.selectionStart, box.selectionEnd];

export const selectedInBox = () => (document.activeElement === box ? box.value.slice(...selection()).trim() : "");

export function showActive({ focus, selection: wanted }) {
  completion.reset(activeSegment().source);
  show();
  if (wanted) box.setSelectionRange(...wanted);
  if (focus) box.focus({ preventScroll: true });
}

function show() {
  const current = activeSegment();
  const { number, text, source, marks, state } = current;
  const isAnother = number !== shown.number;
  const [start, end] = selection();
  const wasSelected = isAnother || end - start === box.value.length;
  const isInASuggestion = shown.isSuggestion && isUntouched(current) && source === shown.source && !wasSelected;
  // The translator is about to change it, so it stays until its successor can take the selection.
  editing.classList.toggle("outdated", isInASuggestion && state === "outdated");
  if (isInASuggestion && state === "outdated") return;
  if (source !== shown.source) completion.reset(source);
  if (isAnother || text !== shown.text) {
    const before = box.value;
    const caret = isAnother ? text.length : movedCaret(before, text, end);
    box.value = text;
    // Typing replaces a suggestion, so keys give the same text whether it came early or late.
    if (isUntouched(current) && wasSelected) box.setSelectionRange(0, text.length, "backward");
    else if (isInASuggestion) box.setSelectionRange(...movedSelection(before, text, [start, end]));
    else box.setSelectionRange(caret, caret);
    completion.reset();
  }
  shown = { number, text, source, isSuggestion: isUntouched(current) };
  box.placeholder = isUntouched(current) && current.suggestion === null ? "Translating…" : "";
  backdrop.replaceChildren(...withChips(box.value, marks), "\n");
}

// It stays in the part that did not change, or else goes to the end of the change.
function movedCaret(before, after, caret) {
  if (caret < before.length && after.startsWith(before.slice(0, caret + 1))) return caret;
  let same = 0;
  while (same < before.length - caret && before.at(-1 - same) === after.at(-1 - same)) same++;
  return after.length - same;
}

export function setText(text, caret = text.length) {
  type(new Map([[store.active, text]]), { selection: selection() });
  box.setSelectionRange(caret, caret);
  box.focus();
}

export function insert(text) {
  const [start, end] = selection();
  const from = end - start === box.value.length ? end : start; // It never wipes a whole suggestion.
  setText(box.value.slice(0, from) + text + box.value.slice(end), from + text.length);
}

export function insertNextMark() {
  const [next] = missingMarks(activeSegment());
  if (!next) return;
  box.selectionStart = box.selectionEnd;
  insert(next);
}

export function takeCompletion() {
  const taken = completion.take();
  if (taken) setText(taken.text, taken.caret);
}

// To these keys a chip is one character.
function onChipKey(event) {
  const [start, end] = selection();
  if (start !== end || event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return;
  const isRtl = box.matches(":dir(rtl)");
  const back = ["Backspace", isRtl ? "ArrowRight" : "ArrowLeft"].includes(event.key);
  const forth = ["Delete", isRtl ? "ArrowLeft" : "ArrowRight"].includes(event.key);
  const chips = markSpans(box.value, activeSegment().marks);
  const chip = chips.find((each) => (back && each.end === start) || (forth && each.start === start));
  if (chip) box.setSelectionRange(chip.start, chip.end); // The key then acts on the selection.
}

box.addEventListener("keydown", onChipKey);
box.onbeforeinput = (event) => {
  if (!store.takesLineBreaks && ["insertLineBreak", "insertParagraph"].includes(event.inputType)) {
    event.preventDefault();
    return say("A line cannot be broken here: the document's lines and paragraphs stay those of its source.");
  }
  selectionBefore = selection();
  if (box.selectionStart !== box.selectionEnd) endRun();
};
box.oninput = ({ inputType, data, isComposing }) => {
  const isKey = isComposing || ["insertText", "deleteContentBackward", "deleteContentForward"].includes(inputType);
  if (!store.takesLineBreaks && box.value.includes("\n")) {
    const [start, end] = selection();
    box.value = box.value.replaceAll("\n", " "); // As the file would have pasted lines
    box.setSelectionRange(start, end);
  }
  shown.text = box.value.toWellFormed();
  type(new Map([[store.active, shown.text]]), { run: isKey ? inputType : null, selection: selectionBefore });
  if (data === " ") endRun();
  emit("typing");
  if (!isComposing) completion.typed();
};
box.addEventListener("compositionend", () => completion.typed());
box.onkeyup = box.onclick = () => completion.show();

// After a click in a dialog, Chromium gives the box its focus back but no caret, and drops all keys.
for (const dialog of document.querySelectorAll("dialog")) {
  new MutationObserver(() => {
    if (dialog.open || ![box, byId("download")].includes(document.activeElement)) return;
    box.blur();
    box.focus({ preventScroll: true });
  }).observe(dialog, { attributeFilter: ["open"] });
}

on("opened", () => (shown = { number: null, text: "", source: "" }));
on("outdated", () => activeSegment() && show());
on("learned", () => (store.id ? completion.renew() : completion.reset()));
on("segments", (numbers) => numbers.includes(store.active) && show());
