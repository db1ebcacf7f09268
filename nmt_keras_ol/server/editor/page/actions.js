// What a translator can do to segments. Each is a step that can be undone.

import { send } from "./api.js";
import { say, unsay } from "./controls.js";
import { emit, on } from "./dom.js";
import { hasItsMarks } from "./marks.js";
import { whenSaved } from "./queue.js";
import { endRun, record } from "./steps.js";
import { activeSegment, edit, exchange, labelOf, segment, segments, store, tidied } from "./store.js";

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
  const { number, text, isChecked, problems } = current;
  const isFaulty = isChecked ? problems.length > 0 : !hasItsMarks(current);
  if (!text.trim() || (isFaulty && !anyway)) return emit("held");
  if (current.confirmed?.target !== tidied(text) || anyway) confirmText(number, text, anyway);
  const place = store.shown.indexOf(number);
  const others = [...store.shown.slice(place + 1), ...store.shown.slice(0, place)];
  activate(others.find((each) => isOpen(each) && segment(each).state !== "confirmed") ?? number);
}

function confirmText(number, text, anyway) {
  const action = anyway ? "accept" : "confirm";
  if (segment(number).confirmed?.target !== tidied(text)) {
    record({ undo: () => takeBack(number, text), redo: () => confirmAgain(number, text, action) });
  }
  unsay(`held ${number}`);
  edit([{ action, number, text }]);
}

function takeBack(number, text) {
  edit([{ action: "undo", number, text }]);
  activate(number);
}

function confirmAgain(number, text, action = "accept") {
  const { typed } = segment(number);
  const isChangedSince = typed !== null && tidied(typed) !== tidied(text);
  edit([{ action, number, text }, ...(isChangedSince ? [{ action: "type", number, text: typed }] : [])]);
  activate(number);
}

export function unconfirm(number) {
  const text = segment(number).confirmed.target;
  const [undo, redo] = [() => confirmAgain(number, text), () => takeBack(number, text)];
  record({ undo, redo });
  redo();
  const Redo = () => {
    record({ undo: redo, redo: undo });
    undo();
  };
  say(`Segment ${labelOf(number)} is no longer confirmed. Its text is kept.`, { topic: "undone", actions: { Redo } });
}

export function unconfirmNewest() {
  const confirmed = segments().filter((each) => each.confirmed && isOpen(each.number));
  const newest = confirmed.reduce((a, b) => (b.confirmed.id >= a.confirmed.id ? b : a), confirmed[0]);
  if (newest) unconfirm(newest.number);
}

export const following = (number) => segment(store.order[labelOf(number)]);

async function recut(number, route, body) {
  const { id } = store;
  await whenSaved();
  if (id !== store.id) return;
  await exchange(`${number}/${route}`, { body, request: (path) => send("POST", path, { body }) });
}

const splitAt = (number, start) => recut(number, "split", { start });
const joinNext = (number) => recut(number, "join", { following: following(number).number });

export async function split(number, start) {
  await splitAt(number, start);
  record({ undo: () => joinNext(number), redo: () => splitAt(number, start) });
}

export async function join(number) {
  if (!following(number)?.can_join) throw new Error("The file keeps this segment apart from the next");
  const start = segment(number).source;
  await joinNext(number);
  record({ undo: () => splitAt(number, start), redo: () => joinNext(number) });
}

function tell({ number, kind, message }) {
  const name = `Segment ${labelOf(number)}`;
  const Show = () => activate(number);
  if (kind === "held") {
    const anyway = () => confirmText(number, segment(number).text, true);
    const actions = { Show, "Confirm anyway": anyway };
    say(`${name} was not confirmed. ${message}`, { topic: `held ${number}`, isFault: true, actions });
  } else if (kind === "earlier") {
    say(`${name}: the earlier translation “${message}” is in force again. Your text is kept, as a change to it.`,
      { topic: "earlier", actions: { Show } });
  } else {
    say(`${name}: ${message}`, { topic: "warning" });
  }
}

on("sent", ({ batch, answer }) => batch[0].document === store.id && answer?.notices.forEach(tell));

on("changed elsewhere", (before) => {
  if (before.number !== store.active) return;
  recordTexts([before]);
  say(`Segment ${labelOf(before.number)} was changed in another tab. Ctrl+Z gives back what you had.`,
    { topic: "elsewhere" });
});
