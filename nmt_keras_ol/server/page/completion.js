// While the translator types, the rest of the sentence is offered. Tab takes it.

import { ask } from "./api.js";
import { element, reporting } from "./dom.js";

export class Completion {
  constructor(box, line) {
    Object.assign(this, { box, line, source: "", offer: null, wanted: null, asking: false });
  }

  reset(source = this.source) {
    Object.assign(this, { source, offer: null, wanted: null });
    this.line.hidden = true;
  }

  get prefix() {
    return this.box.value.slice(0, this.box.selectionStart);
  }

  // One request at a time, for the newest prefix, so that fast typing builds no queue.
  typed = reporting(async () => {
    this.wanted = this.prefix;
    if (this.offer?.startsWith(this.wanted)) return this.show();
    this.line.hidden = true;
    if (this.asking) return;
    const { source, wanted } = this;
    this.asking = true;
    const { translation } = await ask("POST", "complete", { source, prefix: wanted }).finally(
      () => (this.asking = false),
    );
    if (this.wanted === null) return;
    if (source === this.source) this.offer = translation;
    const isOutdated = source !== this.source || wanted !== this.wanted;
    await (isOutdated ? this.typed() : this.show());
  });

  show() {
    const { offer, prefix } = this;
    this.line.hidden = !offer?.startsWith(prefix) || offer === this.box.value || offer === prefix;
    if (this.line.hidden) return;
    const rest = element("b", {}, offer.slice(prefix.length));
    this.line.replaceChildren(element("kbd", {}, "Tab"), " ", prefix, rest);
  }

  // Returns whether there was one. The caret stays, so that the next mistake is to its right.
  take() {
    if (this.line.hidden) return false;
    const { offer, box } = this;
    const caret = box.selectionStart;
    box.value = offer;
    box.setSelectionRange(caret, caret);
    this.reset();
    return true;
  }
}
