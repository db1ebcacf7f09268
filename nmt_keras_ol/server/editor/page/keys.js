// The keyboard.

import { confirm, moveBy, unconfirmNewest } from "./actions.js";
import { box, completion, insertNextMark, setText, takeCompletion } from "./box.js";
import { reporting } from "./controls.js";
import { join } from "./cuts.js";
import { byId } from "./dom.js";
import { download } from "./download.js";
import { setSplitting } from "./grid.js";
import { searchConcordance, useMatch } from "./matches.js";
import { goToNextLook } from "./review.js";
import { redo, undo } from "./steps.js";
import { activeSegment, store } from "./store.js";
import { acceptProposal, startTerm } from "./terms.js";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const ONCE = ["Enter", "Ctrl+Enter", "Alt+Z", "Alt+A", "Ctrl+J", "Ctrl+E", "Ctrl+S"]; // Holding these does not repeat them.

function focusOn(id) {
  byId(id).focus();
  byId(id).select();
}

// To the first control of the next part of the page that has one. Tab cannot leave the box forwards.
function moveOn(step) {
  const parts = ["#target", "#versions", "#notices", "aside", "header", "#title"].map((each) => document.querySelector(each));
  const firstControl = (part) => [...part.querySelectorAll("a, button")].find((each) => each.offsetParent);
  const controls = parts.map((part) => (part === box ? box : firstControl(part)));
  const place = parts.findIndex((part) => part.contains(document.activeElement));
  for (let distance = 1; distance <= parts.length; distance++) {
    const control = controls.at((place + step * distance) % parts.length);
    if (control?.offsetParent) return control.focus();
  }
}

const IN_THE_BOX = {
  Enter: () => confirm(),
  "Ctrl+Enter": () => confirm({ anyway: true }),
  Tab: takeCompletion,
  F9: insertNextMark,
  "Ctrl+,": insertNextMark,
  "Ctrl+Shift+S": () => setText(activeSegment().source),
  "Ctrl+E": () => setSplitting(true),
  "Ctrl+J": () => join(store.active),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((digit) => [`Ctrl+${digit}`, () => useMatch(digit - 1)])),
};
const OUTSIDE_OTHER_FIELDS = {
  "Ctrl+Z": undo,
  "Ctrl+Shift+Z": redo,
  "Ctrl+Y": redo,
  "Alt+Z": unconfirmNewest,
};
const ANYWHERE = {
  "Alt+ArrowUp": () => moveBy(-1),
  "Alt+ArrowDown": () => moveBy(1),
  "Ctrl+F": () => focusOn("find"),
  "Ctrl+H": () => focusOn(byId("find").value ? "replacement" : "find"),
  "Ctrl+K": searchConcordance,
  "Ctrl+G": startTerm,
  "Alt+A": acceptProposal,
  "Ctrl+S": download,
  F6: () => moveOn(1),
  "Shift+F6": () => moveOn(-1),
  F8: () => goToNextLook(1),
  "Shift+F8": () => goToNextLook(-1),
  Escape: () => {
    completion.reset();
    setSplitting(false);
  },
};

// A key is known by its letter, or by its place on a keyboard of another script. A digit is always
// known by its place: AZERTY has é there, and the digit only with Shift.
function nameOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const hasCtrl = IS_APPLE ? metaKey : ctrlKey;
  const isDigit = code.startsWith("Digit");
  const isByPlace = (hasCtrl || altKey) && (isDigit || (code.startsWith("Key") && !/^[\p{sc=Latin},]$/u.test(key)));
  const name = isByPlace ? code.at(-1) : key.length === 1 ? key.toUpperCase() : key;
  const hasShift = shiftKey && !(isDigit && key === name);
  return [hasCtrl && "Ctrl", altKey && "Alt", hasShift && "Shift", name].filter(Boolean).join("+");
}

addEventListener("keydown", (event) => {
  if (!store.id || !event.key || event.isComposing || document.querySelector("dialog[open]")) return;
  const name = nameOf(event);
  const isInAnotherField = event.target !== box && event.target.matches("input:not([type=checkbox]), textarea");
  const command = { ...ANYWHERE, ...(!isInAnotherField && OUTSIDE_OTHER_FIELDS), ...(event.target === box && IN_THE_BOX) }[name];
  if (!command) return;
  event.preventDefault();
  if (!(event.repeat && ONCE.includes(name))) reporting(command)();
});

// The browser's own menu
box.addEventListener("beforeinput", (event) => {
  const command = { historyUndo: undo, historyRedo: redo }[event.inputType];
  if (!command) return;
  event.preventDefault();
  reporting(command)();
});
