// What a translator can do to segments. Each is a step that can be undone.

import { say, unsay } from "./controls.js";
import { emit, on } from "./dom.js";
import { hasItsMarks } from "./marks.js";
import { nextToDo } from "./selection.js";
import { endRun, forgetStep, record } from "./steps.js";
import { activeSegment, edit, labelOf, segment, segments, store, tidied } from "./store.js";

const BARRING = ["empty", "misfit"]; // The file would not have what the page shows.

export const isBarred = ({ isChecked, problems }) => isChecked && problems.some(({ kind }) => BARRING.includes(kind));
const isOpen = (number) => segment(number).state !== "locked";
const isThere = (number) => segment(number) && !segment(number).is_joined;

export function activate(number, { focus = true, selection = null } = {}) {
  if (!isThere(number)) return;
  const left = store.active;
  if (left !== number) endRun();
  store.active = number;
  emit("activated", { left, focus, selection });
}

export function moveBy(step) {
  const open = store.shown.filter(isOpen);
  activate(open[open.indexOf(store.active) + step]);
}

// `texts` maps numbers to new texts. `selection` is the box's, before the change.
export function type(texts, { run = null, selection = null } = {}) {
  recordTexts([...texts.keys()].map(segment), { run, selection });
  edit([...texts].map(([number, text]) => ({ action: "type", number, text })));
}

// Undoing keeps what it replaces, so a redo also gives back what another tab typed meanwhile.
export function recordTexts(before, { run = null, selection = null } = {}) {
  let texts = new Map(before.map(({ number, typed }) => [number, typed]));
  const swap = (caret) => {
    const changes = [...texts].filter(([number]) => isThere(number));
    texts = new Map(changes.map(([number]) => [number, segment(number).typed]));
    edit(changes.map(([number, text]) => ({ action: "type", number, text })));
    activate(texts.has(store.active) ? store.active : changes[0]?.[0], { selection: caret });
  };
  record({ undo: () => swap(selection), redo: () => swap(null) }, run);
}

// The page moves on at once. If a check that only the server can make fails, it says so later.
export function confirm({ anyway = false } = {}) {
  const current = activeSegment();
  const { number, text, isChecked, problems, doubts } = current;
  const isFaulty = isChecked ? problems.length + doubts.length > 0 : !hasItsMarks(current);
  if (!text.trim() || isBarred(current) || (isFaulty && !anyway)) return emit("held");
  if (current.confirmed?.target !== tidied(text) || anyway) confirmText(number, text, anyway);
  activate(nextToDo() ?? number);
}

function confirmText(number, text, anyway) {
  const action = anyway ? "accept" : "confirm";
  if (segment(number).confirmed?.target !== tidied(text)) {
    const [undo, redo] = [() => takeBack(number, text), () => confirmAgain(number, text, action)];
    record({ name: `confirm ${number} ${text}`, undo, redo });
  }
  unsay(`held ${number}`);
  edit([{ action, number, text }]);
}

function takeBack(number, text) {
  if (!isThere(number)) throw new Error("That segment has since been joined to another");
  edit([{ action: "undo", number, text }]);
  activate(number);
}

function confirmAgain(number, text, action = "accept") {
  if (!isThere(number)) throw new Error("That segment has since been joined to another");
  const { typed } = segment(number);
  const isChangedSince = typed !== null && tidied(typed) !== tidied(text);
  edit([{ action, number, text }, ...(isChangedSince ? [{ action: "type", number, text: typed }] : [])]);
  activate(number);
}

export function unconfirm(number) {
  const { confirmed: { target: text }, source } = segment(number);
  const [undo, redo] = [() => confirmAgain(number, text), () => takeBack(number, text)];
  record({ undo, redo });
  redo();
  const Redo = () => {
    if (segment(number).source !== source) throw new Error("That segment has since been split or joined");
    record({ undo: redo, redo: undo });
    undo();
  };
  say(`Segment ${labelOf(number)} is no longer confirmed. What you typed is kept.`, { topic: "undone", actions: { Redo } });
}

export function unconfirmNewest() {
  const confirmed = segments().filter((each) => each.confirmed && isOpen(each.number));
  const newest = confirmed.reduce((a, b) => (b.confirmed.id >= a.confirmed.id ? b : a), confirmed[0]);
  if (newest) unconfirm(newest.number);
}

function tell({ number, kind, message }, { text }) {
  const name = isThere(number) ? `Segment ${labelOf(number)}` : "A joined segment";
  const Show = () => activate(number);
  if (kind === "held" || kind === "barred") {
    forgetStep(`confirm ${number} ${text}`);
    const anyway = () => segment(number).text && confirmText(number, segment(number).text, true);
    const actions = kind === "held" ? { Show, "Confirm anyway": anyway } : { Show };
    say(`${name} was not confirmed. ${message}`, { topic: `held ${number}`, isFault: true, actions });
  } else if (kind === "uncut") {
    forgetStep(`cut ${number}`);
    say(`${name} was left as it is. ${message}`, { topic: "uncut", isFault: true, actions: { Show } });
  } else if (kind === "earlier") {
    say(`${name}: the earlier translation “${message}” is in force again. Your text is kept, as a change to it.`,
      { topic: "earlier", actions: { Show } });
  } else {
    say(`${name}: ${message}`, { topic: "warning" });
  }
}

on("sent", ({ batch, answer }) => {
  if (batch[0].document === store.id) for (const notice of answer?.notices ?? []) tell(notice, batch.at(-1));
});

on("changed elsewhere", (before) => {
  if (before.number !== store.active) return;
  recordTexts([before]);
  say(`Segment ${labelOf(before.number)} was changed in another tab. Ctrl+Z gives back what you had.`,
    { topic: "elsewhere" });
});
