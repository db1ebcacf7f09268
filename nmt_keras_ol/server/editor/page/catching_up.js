// What the server is still learning in the background, and suggestions therefore lack.

import { ask } from "./api.js";
import { latest } from "./controls.js";
import { byId, counted, on } from "./dom.js";

const PAUSE_MS = 2000;
const CALM_LOOKS = 3; // The server starts on an import only after a pause.
const USUAL_BEHIND = 2; // The post-edits just confirmed

function described({ behind, training }) {
  if (behind > USUAL_BEHIND) return `Learning again: ${counted(behind, "pair")} left`;
  if (!training) return "";
  return `Training on imports: ${training.done.toLocaleString("en")} of ${counted(training.total, "pair")}`;
}

export const watchLearning = latest(async (signal) => {
  for (let calm = 0; calm < CALM_LOOKS; ) {
    const text = described(await ask("status", { signal }));
    byId("catching-up").textContent = text;
    calm = text ? 0 : calm + 1;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
});

on("learned", watchLearning);
