// What Ctrl+Z takes back, across the whole document. A step is { undo, redo }.

const RUN_PAUSE_MS = 1500;
let [done, undone] = [[], []];
let isBusy = false;

export function forgetSteps() {
  [done, undone] = [[], []];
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

async function move(from, to, way) {
  if (isBusy || !from.length) return;
  const step = from.pop();
  to.push(step);
  step.run = null;
  endRun();
  const request = step[way]();
  if (!request) return;
  isBusy = true; // A split or a join waits for the server, and the next step needs its result.
  await request.finally(() => (isBusy = false));
}
