// Splitting and joining. Both show at once, and go through the queue as typing does.

import { activate } from "./actions.js";
import { byId } from "./dom.js";
import { markSpans } from "./marks.js";
import { record } from "./steps.js";
import { edit, following, joinedSegments, ownText, segment } from "./store.js";

const FIRST_PART_NUMBER = 2 ** 29; // Far above a file's own
const UNSUGGESTED = { suggestion: null, knowledge: null, provenance: null, frozen: null, problems: [] };

const length = (text) => [...text].length; // Python counts code points.
const sentencesOf = (text) => [...new Intl.Segmenter([], { granularity: "sentence" }).segment(text)];
const typedIn = (numbers) => numbers.map((number) => segment(number)?.typed ?? null);

export function join(number) {
  const [first, second] = [segment(number), following(number)];
  if (!second?.can_join || second.state === "locked") throw new Error("The file keeps this segment apart from the next");
  const source = first.source + second.gap + second.source;
  const look = withSource(source, [...first.marks, ...second.marks]);
  const texts = joinedTexts(first, second);
  const longest = Math.max(source.length, texts[0]?.length ?? 0);
  if (longest > byId("target").maxLength) throw new Error("Together they would be too long");
  take({ action: "join", numbers: [number, second.number], texts, look });
}

// `start` is the source up to the cut.
export function split(number, start) {
  const whole = segment(number);
  const [left, right] = [start.trimEnd(), whole.source.slice(start.length).trimStart()];
  const part = formerPart(whole, left, right) ?? newPart(whole, left, right);
  const texts = splitTexts(whole, left, part);
  take({ action: "split", numbers: [number, part.number], texts, look: withSource(left, whole.marks), part });
}

// Undoing a cut is the opposite cut, with the texts that were there.
function take(first) {
  let next = first;
  const swap = () => {
    next = make(next);
    activate(next.numbers[0]);
  };
  swap();
  record({ name: `cut ${first.numbers[0]}`, undo: swap, redo: swap });
}

// Returns its opposite. `from` is what the cut expects: another tab may have changed that.
function make({ action, numbers, texts, look, part, from }) {
  const [first, second = part] = numbers.map(segment);
  if (from && (first.is_joined || first.source !== from.source || second.is_joined !== (action === "split"))) {
    throw new Error("That segment has since been split or joined in another tab");
  }
  if (from && JSON.stringify(typedIn(numbers)) !== JSON.stringify(from.texts)) {
    texts = action === "join" ? joinedTexts(first, second) : splitTexts(first, look.source, second);
  }
  const { source, words, marks, given, confirmed, confirmed_text } = first;
  const opposite = {
    action: action === "join" ? "split" : "join",
    numbers,
    texts: typedIn(numbers),
    look: { source, words, marks, given, confirmed, confirmed_text, ...UNSUGGESTED },
    from: { source: look.source, texts },
  };
  const newcomer = segment(second.number) ? {} : part;
  edit([{
    action,
    number: first.number,
    text: texts[0],
    second: { number: second.number, text: texts[1] },
    start: action === "split" ? look.source : "",
    becomes: { [first.number]: look, [second.number]: { ...newcomer, is_joined: action === "join" } },
  }]);
  return opposite;
}

function withSource(source, marks) {
  const own = markSpans(source, marks).map(({ start, end }) => source.slice(start, end));
  const words = source.split(/\s+/).length; // Until the server has counted them
  return { source, words, marks: own, given: "", confirmed: null, confirmed_text: null, ...UNSUGGESTED };
}

// One that was joined to it comes back with its confirmation.
function formerPart(whole, left, right) {
  const [start, end] = [whole.position + length(left), following(whole.number)?.position ?? Infinity];
  const alike = joinedSegments().filter(({ source, position }) => source === right && start <= position && position < end);
  return alike.sort((a, b) => a.position - b.position).at(-1);
}

function newPart(whole, left, right) {
  const gap = whole.source.slice(left.length, whole.source.length - right.length);
  return {
    ...withSource(right, whole.marks),
    number: FIRST_PART_NUMBER + Math.floor(Math.random() * FIRST_PART_NUMBER),
    position: whole.position + length(left + gap),
    gap,
    can_join: true,
    note: "",
    comments: [],
    earlier: null,
    typed: null,
    displaced: [],
  };
}

// Two suggestions make way for one of the whole. Otherwise both texts stay.
function joinedTexts(first, second) {
  const isOwn = [first, second].some((each) => ownText(each)?.trim());
  const text = [first.text.trimEnd(), second.text.trimStart()].filter(Boolean).join(" ");
  return [isOwn ? text : null, second.typed];
}

// The translation is cut too, where it is plain how. Otherwise the first part keeps all of it.
function splitTexts(whole, left, part) {
  const [own, former] = [ownText(whole), ownText(part)];
  if (former && own?.endsWith(former)) return [own.slice(0, -former.length).trimEnd() || null, part.typed];
  const [ours, theirs] = [whole.source, own ?? ""].map(sentencesOf);
  const place = ours.findIndex(({ index }) => index === whole.source.length - part.source.length);
  if (place > 0 && ours.length === theirs.length) {
    return [own.slice(0, theirs[place].index).trimEnd(), own.slice(theirs[place].index)];
  }
  // What the part had is in the whole by now, and must not be in the file twice.
  return [own, part.confirmed_text || part.given ? "" : null];
}
