// A document, segment by segment. Confirmed text is on the server, and drafts in this browser.

import { ask, save } from "./api.js";
import { Completion } from "./completion.js";
import { changes } from "./diff.js";
import { byId, element, linkButton, reporting, say } from "./dom.js";
import { refreshHistory, undo } from "./history.js";

const LOOK_AHEAD = 8;
const editing = byId("editing").content.firstElementChild.cloneNode(true);
const part = (id) => editing.querySelector(`#${id}`);
const box = part("target");
const completion = new Completion(box, part("completion"));
let id, name, segments, active;
let visit = 0; // Answers to an earlier visit are dropped.
let isConfirming = false;

const path = (...parts) => ["documents", id, ...parts].join("/");
const draftKey = (segment) => `draft/${id}/${segment.number}`;
const isLocked = (segment) => segment.state === "locked";
const unlocked = () => segments.filter((segment) => !isLocked(segment));
const ownText = (segment) =>
  localStorage.getItem(draftKey(segment)) ?? (segment.confirmed?.target || segment.given || null);

export async function openDocument(wanted, number) {
  const found = await ask("GET", `documents/${encodeURIComponent(wanted)}`);
  [id, name, active] = [wanted, found.name, null];
  segments = found.segments.map((segment, number) => ({ ...segment, number, row: element("li") }));
  for (const segment of segments) {
    segment.row.onclick = reporting(({ target }) => {
      if (segment !== active && !isLocked(segment) && !target.closest("button")) return activate(segment);
    });
    draw(segment);
  }
  byId("name").textContent = name;
  byId("segments").replaceChildren(...segments.map((segment) => segment.row));
  byId("editor").hidden = false;
  const last = segments[number ?? localStorage.getItem(`active/${id}`)];
  const open = unlocked();
  const first = open.includes(last) ? last : (open.find((segment) => !ownText(segment)) ?? open[0]);
  await (first ? activate(first) : showEffort());
}

export function closeDocument() {
  visit++;
  id = null;
  byId("editor").hidden = true;
}

// After something was undone or imported, every suggestion may be another.
export const reloadDocument = () => id && openDocument(id);

function draw(segment) {
  const { confirmed, frozen, row, suggestion = "" } = segment;
  const own = isLocked(segment) ? segment.given : ownText(segment);
  const label = { locked: "Locked", draft: "Draft" }[segment.state] ?? "";
  const text = own ?? suggestion;
  const isLearned = frozen !== undefined && own === null;
  const content = isLearned ? changes(frozen, text, { withRemoved: false }) : [text];
  row.className = confirmed ? "confirmed" : own === null ? "suggested" : "";
  row.classList.toggle("active", segment === active);
  row.classList.toggle("locked", isLocked(segment));
  row.replaceChildren(
    element("span", { className: "number" }, `${segment.number + 1}`),
    element("div", { className: "source", dir: "auto" }, segment.source, element("small", {}, segment.note)),
    element("div", { className: "target", dir: "auto" }, ...(segment === active ? [editing] : content)),
    confirmed ? linkButton("Undo", () => undoSegment(segment)) : element("small", {}, label),
  );
}

async function activate(segment) {
  const [left, mine] = [active, ++visit];
  active = segment;
  localStorage.setItem(`active/${id}`, segment.number);
  for (const each of [left, segment]) if (each) draw(each);
  completion.reset(segment.source);
  part("learned").hidden = true;
  box.value = ownText(segment) ?? "";
  segment.suggestion = undefined;
  boxChanged();
  box.focus();
  segment.row.scrollIntoView({ block: "nearest" });

  const fetchInto = async (each, field) => {
    const { text } = await ask("GET", path(each.number, field));
    if (mine === visit) each[field] = text;
    return mine === visit;
  };
  if (!(await fetchInto(segment, "suggestion"))) return;
  if (ownText(segment) === null) {
    box.value = segment.suggestion;
    box.setSelectionRange(0, 0);
    boxChanged();
  }
  // The rest can wait, so it is asked for only once the translator has the suggestion.
  if (!(await fetchInto(segment, "frozen"))) return;
  showLearned(segment);
  await Promise.all([showEffort(), refreshHistory()]);
  for (const next of segments.slice(segment.number + 1, segment.number + 1 + LOOK_AHEAD)) {
    if (mine !== visit) return;
    if (isLocked(next) || ownText(next) !== null) continue;
    if ((await fetchInto(next, "suggestion")) && (await fetchInto(next, "frozen"))) draw(next);
  }
}

function showLearned({ frozen, suggestion, confirmed }) {
  part("learned").hidden = frozen === suggestion || Boolean(confirmed);
  const label = element("span", { className: "quiet" }, "Changed by learning: ");
  part("learned").replaceChildren(label, ...changes(frozen, suggestion, { withRemoved: true }));
}

async function showEffort() {
  const done = segments.filter((segment) => segment.confirmed).length;
  byId("progress").textContent = `${done} of ${unlocked().length} segments confirmed`;
  const effort = await ask("GET", path("effort"));
  for (const system of ["learning", "frozen"]) {
    const share = effort.words ? Math.round((100 * effort[system]) / effort.words) : 0;
    byId(system).textContent = effort.words ? `${share}%` : "–";
    byId(`${system}-bar`).value = share;
  }
}

function boxChanged() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight + 2}px`;
  let rest = box.value;
  const missing = active.marks.filter((mark) => rest === (rest = rest.replace(mark, "")));
  part("missing").hidden = !(box.value && missing.length);
  part("missing").textContent = `Missing: ${missing.join(" ")}`;
}

async function confirm() {
  const [segment, target] = [active, box.value.trim()];
  if (!target || isConfirming) return;
  say();
  if (target !== segment.confirmed?.target) {
    isConfirming = true;
    // Once confirmed, its suggestion is the translator's own text, and no measure of effort.
    const post = { target, shown: segment.confirmed?.shown ?? segment.suggestion };
    const answer = await ask("PUT", path(segment.number), post).finally(() => (isConfirming = false));
    segment.confirmed = { ...post, id: answer.id };
    say(answer.warning);
  }
  localStorage.removeItem(draftKey(segment));
  const order = [...segments.slice(segment.number + 1), ...segments];
  if (segment === active) await activate(order.find((each) => !each.confirmed && !isLocked(each)) ?? segment);
  else draw(segment);
}

async function undoSegment(segment) {
  localStorage.setItem(`active/${id}`, segment.number);
  await undo(segment.confirmed.id);
}

async function onKey(event) {
  if (event.isComposing) return;
  const step = event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const neighbour = step && unlocked()[unlocked().indexOf(active) + step];
  if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    await confirm();
  } else if (event.key === "Tab" && !event.shiftKey && completion.take()) {
    event.preventDefault();
    keepDraft();
  } else if (event.key === "Escape") {
    completion.reset();
  } else if (neighbour) {
    event.preventDefault();
    await activate(neighbour);
  } else if (event.altKey && !event.ctrlKey && event.code === "KeyZ") {
    event.preventDefault();
    const done = segments.filter((segment) => segment.confirmed);
    const [newest] = done.sort((a, b) => b.confirmed.id - a.confirmed.id);
    if (newest) await undoSegment(newest);
  }
}

function keepDraft() {
  if (box.value) localStorage.setItem(draftKey(active), box.value);
  else localStorage.removeItem(draftKey(active));
  boxChanged();
}

box.onkeydown = reporting(onKey);
box.oninput = () => {
  keepDraft();
  completion.typed();
};
box.onkeyup = box.onclick = () => completion.show();
part("confirm").onclick = reporting(confirm);
byId("download").onclick = reporting(async ({ target: button }) => {
  [button.disabled, button.textContent] = [true, "Translating the rest…"];
  await save(path("file"), name.replace(/\.pot$/i, ".po")).finally(
    () => ([button.disabled, button.textContent] = [false, "Download"]),
  );
});
