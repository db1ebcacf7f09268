// The tabs at the side.

import { byId, emit } from "./dom.js";

const ORIGINS = {
  page: "Your work",
  suggest: "Your work, from a tool",
  weblate: "From Weblate",
  watch: "From a watched file",
  import: "Imported",
  memory: "Base memory",
  version: "The last version",
  term: "A term",
  learned: "Learned",
  proposed: "Proposed",
  glossary: "Glossary",
};
const tabs = [...byId("tabs").children];

export const originName = (origin) => ORIGINS[origin] ?? origin;
export const isShown = (name) => !byId(`${name}-panel`).hidden;

export function showPanel(name) {
  for (const tab of tabs) {
    tab.ariaSelected = tab.value === name;
    byId(`${tab.value}-panel`).hidden = tab.value !== name;
  }
  emit("panel shown");
}

for (const tab of tabs) tab.onclick = () => showPanel(tab.value);
byId("tabs").onkeydown = ({ key, target }) => {
  const [shown, step] = [tabs.filter((tab) => !tab.hidden), { ArrowLeft: -1, ArrowRight: 1 }[key]];
  const next = step && shown.at((shown.indexOf(target) + step) % shown.length);
  if (!next) return;
  next.focus();
  showPanel(next.value);
};
