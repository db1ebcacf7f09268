// Which segments each choice of the filter, and each kind of a review, selects.

import { byId } from "./dom.js";
import { segment, store } from "./store.js";

const isAboutATerm = ({ kind }) => kind === "term" || kind === "learned";
const isAboutARepeat = ({ kind }) => kind === "consistency" || kind === "variant";
const hasOne = (each, isOfTheKind) => each.problems.some(isOfTheKind) || each.doubts.some(isOfTheKind);

export const hasWarnings = (each) => each.problems.length > 0 || each.displaced.some((text) => text !== each.text);
const isUnconfirmed = ({ state }) => state !== "confirmed" && state !== "locked";

// Any other choice is a state.
const CHOICES = {
  all: () => true,
  unconfirmed: isUnconfirmed,
  suggested: ({ state }) => state === "suggested" || state === "outdated",
  warnings: hasWarnings,
  revised: ({ earlier }) => earlier?.change === "changed" || earlier?.change === "new",
  variants: (each) => hasOne(each, isAboutARepeat),
  terms: (each) => each.state === "confirmed" && hasOne(each, isAboutATerm),
  review: (each) => isUnconfirmed(each) || hasWarnings(each) || each.doubts.length > 0,
};

// `kind` narrows a review.
export const review = { kind: "review" };
export const isReviewing = () => byId("filter").value === "review";
export const chosen = () => (isReviewing() ? review.kind : byId("filter").value);
export const passes = (each, choice) => CHOICES[choice]?.(each) ?? each.state === choice;

// The next that is shown and still wants work, round the end. `step` is 1 or -1.
export function nextToDo(step = 1) {
  const { shown, active } = store;
  const [place, choice] = [shown.indexOf(active), isReviewing() ? review.kind : "unconfirmed"];
  for (let distance = 1; distance <= shown.length; distance++) {
    const number = shown.at((place + step * distance) % shown.length);
    if (number !== active && passes(segment(number), choice)) return number;
  }
  return null;
}
