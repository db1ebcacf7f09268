// Every edit waits here, and in this browser's storage, until the server has it. They go in order.
// The server knows an edit by its writer and serial, so sending one twice does no harm.

import { insist, send } from "./api.js";
import { reporting, say } from "./controls.js";
import { emit } from "./dom.js";

const PREFIX = `edits ${location.pathname} `;
const TYPING_PAUSE_MS = 200;
const BATCH_EDITS = 200;
const BATCH_CHARACTERS = 100_000;

const writer = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
let serial = 0;
let underWay = 0; // So many of the first edits are in a request.
let [isSending, isKept, timer] = [false, true, null];
let waiters = [];
let revisionOf = () => 0;

export const edits = [];
export const isOnlyTyping = () => edits.every((edit) => edit.action === "type");
export const isOwn = (other) => other === writer;

// Takes over what a closed or reloaded tab could not send.
export function startQueue(revisions) {
  revisionOf = revisions;
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  for (const key of keys) edits.push(...JSON.parse(localStorage.getItem(key) ?? "[]"));
  edits.sort((a, b) => a.time - b.time);
  keep();
  if (isKept) for (const key of keys) localStorage.removeItem(key);
  flush();
}

export function enqueue(added) {
  for (const edit of added) {
    const last = edits.length > underWay ? edits.at(-1) : {};
    const replaces = edit.action === "type" && last.writer === writer &&
      ["action", "document", "number"].every((key) => last[key] === edit[key]);
    const base = replaces ? edits.pop().base : edit.base;
    edits.push({ ...edit, base, writer, serial: ++serial, time: Date.now() });
  }
  keep();
  if (added.some((edit) => edit.action !== "type")) flush();
  else timer ??= setTimeout(flush, TYPING_PAUSE_MS);
}

export function whenSaved() {
  if (!edits.length) return Promise.resolve();
  flush();
  return new Promise((resolve) => waiters.push(resolve));
}

function keep() {
  try {
    if (edits.length) localStorage.setItem(PREFIX + writer, JSON.stringify(edits));
    else localStorage.removeItem(PREFIX + writer);
    isKept = true;
  } catch {
    isKept = false; // The storage is full, so leaving the page needs a warning.
  }
  emit("connection");
}

const flush = reporting(async () => {
  clearTimeout(timer);
  timer = null;
  if (isSending) return;
  isSending = true;
  try {
    while (edits.length) await sendBatch();
  } finally {
    isSending = false;
  }
  for (const resolve of waiters.splice(0)) resolve();
});

async function sendBatch() {
  let [batch, answer] = [[], null];
  try {
    answer = await insist(async (signal) => {
      batch = nextBatch();
      const [{ document, writer }] = batch;
      const path = `documents/${document}/edits?since=${revisionOf(document)}`;
      underWay = batch.length;
      const body = { writer, edits: batch.map(({ becomes, ...forTheServer }) => forTheServer) };
      return send("POST", path, { body, signal }).finally(() => (underWay = 0));
    });
  } catch (refusal) {
    const texts = [...new Set(batch.map((edit) => edit.text).filter(Boolean))].map((text) => `“${text}”`);
    say(`${refusal.message}. This could not be saved: ${texts.join(" ")}`, { isFault: true });
  }
  edits.splice(0, batch.length);
  keep();
  emit("sent", { batch, answer });
}

function nextBatch() {
  const [first] = edits;
  const batch = [];
  let characters = 0;
  for (const edit of edits.slice(0, BATCH_EDITS)) {
    if (edit.document !== first.document || edit.writer !== first.writer) break;
    batch.push(edit);
    characters += (edit.text?.length ?? 0) + (edit.base?.length ?? 0);
    // Learning takes time, so each confirmation gets an answer of its own.
    if (characters > BATCH_CHARACTERS || edit.action !== "type") break;
  }
  return batch;
}

addEventListener("visibilitychange", flush);
addEventListener("beforeunload", (event) => edits.length && !isKept && event.preventDefault());
