// While the translator types, the rest of the sentence is offered.

import { send } from "./api.js";
import { element } from "./dom.js";

const REST_OF_WORD = /^\s*[\p{L}\p{M}\p{N}]*/u;

export class Completion {
  constructor(box, line) {
    Object.assign(this, { box, line, source: "", offer: null, warnings: [], wanted: null, isAsking: false, resets: 0 });
  }

  // When the profile has learned
  renew() {
    const wasWanted = this.wanted !== null;
    this.reset();
    if (wasWanted) this.typed();
  }

  reset(source = this.source) {
    Object.assign(this, { source, offer: null, wanted: null, resets: this.resets + 1 });
    this.line.hidden = true;
  }

  get prefix() {
    return this.box.value.slice(0, this.box.selectionStart);
  }

  get isOffered() {
    const { offer, prefix, box } = this;
    return Boolean(offer?.startsWith(prefix)) && prefix === this.wanted && ![box.value, prefix].includes(offer);
  }

  // One request at a time, for the newest prefix, so that fast typing builds no backlog.
  async typed() {
    this.wanted = this.prefix;
    this.show();
    if (this.offer?.startsWith(this.wanted) || this.isAsking) return;
    const { source, wanted, resets } = this;
    this.isAsking = true;
    // Typing goes on without it, and the header already tells of an outage.
    const answer = await send("POST", "complete", { body: { source, prefix: wanted } }).catch(() => null);
    this.isAsking = false;
    if (this.wanted === null || !answer) return;
    if (resets === this.resets) Object.assign(this, { offer: answer.translation, warnings: answer.warnings ?? [] });
    if (resets !== this.resets || wanted !== this.wanted) await this.typed();
    else this.show();
  }

  show() {
    this.line.hidden = !this.isOffered;
    if (this.line.hidden) return;
    const rest = element("b", {}, this.offer.slice(this.prefix.length));
    const warnings = this.warnings.map(({ message }) => element("small", {}, message));
    this.line.replaceChildren(element("kbd", {}, "Tab"), " ", this.prefix, rest, ...warnings);
  }

  // The new text, and a caret at the end of the word that was being typed. Null if none is offered.
  take() {
    if (!this.isOffered) return null;
    const { offer, prefix } = this;
    this.reset();
    return { text: offer, caret: prefix.length + offer.slice(prefix.length).match(REST_OF_WORD)[0].length };
  }
}
