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
export function originLines({ state, provenance, source, marks }) {
  if (state !== "suggested" || !provenance) return [];
  const { kind, match } = provenance;
  if (!match) return [["From the network."]];
  const whose = match.file ? `the client's memory, ${match.file}` : WHOSE[match.origin] ?? "your own work";
  const heading = kind === "network" ? `From the network, with a ${match.score}% match in ${whose}` : `From ${whose}, a ${match.score}% match`;
  if (match.source === source && kind !== "network") return [[`${heading}.`]];
  return [
    [`${heading}:`, element("bdi", {}, ...changes(match.source, source, marks))],
    ["It was translated as:", element("bdi", {}, ...withChips(match.target, marks))],
  ];
}
