// What Ctrl+Z takes back, across the whole document. A step is { undo, redo }, and perhaps a name.
// Each only adds edits to the queue, so none waits for the server or fails with it.

const RUN_PAUSE_MS = 1500;
let [done, undone] = [[], []];

export function forgetSteps() {
  [done, undone] = [[], []];
}

// For one that the server has refused
export function forgetStep(name) {
  const place = done.findLastIndex((step) => step.name === name);
  if (place >= 0) done.splice(place, 1);
}

// Keys that follow each other in one `run` are one step.
export function record(step, run = null) {
  const last = done.at(-1);
  undone = [];
  if (run && last?.run === run && Date.now() - last.time < RUN_PAUSE_MS) last.time = Date.now();
  else done.push({ ...step, run, time: Date.now() });
}

export function endRun() {
  if (done.length) done.at(-1).run = null;
}

export const undo = () => move(done, undone, "undo");
export const redo = () => move(undone, done, "redo");

// A step that throws cannot be taken any more, and is dropped.
function move(from, to, way) {
  const step = from.pop();
  if (!step) return;
  step.run = null;
  endRun();
  step[way]();
  to.push(step);
}
