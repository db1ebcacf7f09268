// Where a segment's text comes from, as long as nobody has typed in it.

import { changes } from "./diff.js";
import { element } from "./dom.js";
import { withChips } from "./marks.js";

const KINDS = { own: "Your work", memory: "Memory", network: "Network" };
const WHOSE = { import: "the client's memory", memory: "the base memory" };

// For its row
export function shortOrigin({ state, provenance, text, given, earlier, confirmed }) {
  if (state === "suggested" && provenance) {
    const { kind, match } = provenance;
    return kind === "network" ? KINDS[kind] : `${KINDS[kind]} ${match.score}%`;
  }
  if (confirmed || !text || state === "locked") return "";
  if (state === "confirmed" && earlier?.target === text) return "Last version";
  return given === text ? "From the file" : "";
}

// Under the box. Each line is [heading, ...parts].
export function originLines({ state, provenance, source, marks, earlier }) {
  if (state !== "suggested" || !provenance?.match) return [];
  const { kind, match } = provenance;
  const whose = `${WHOSE[match.origin] ?? "your own work"}${match.file ? ` (${match.file})` : ""}`;
  if (kind === "network") return [[`From the network. The closest match, of ${match.score}%, is in ${whose}.`]];
  const heading = `From ${whose}, a match of ${match.score}%`;
  if (match.score === 100 || match.source === earlier?.source) return [[`${heading}.`]];
  return [
    [`${heading}:`, element("bdi", {}, ...changes(match.source, source, marks))],
    ["It was translated as:", element("bdi", {}, ...withChips(match.target, marks))],
  ];
}
