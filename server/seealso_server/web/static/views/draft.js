// A text that is no page yet: what it is related to, and which links it lacks.

import { relatedService } from "../api.js";
import { forThisTab } from "../browser_storage.js";
import { h } from "../dom.js";
import { say } from "../language.js";
import { card, empty, emptyList, heading, livePart, pageLink, score } from "../parts.js";
import { relatedList } from "../related_list.js";
import { mention } from "../suggestions.js";

const PAUSE_MS = 400;
const LINKS = 1000;
const DRAFT = "seealso.draft";

// Kept out of the address, and so out of logs and shared links, but kept until the tab closes.
let draft = forThisTab.getItem(DRAFT) ?? "";

export async function draftView(parameters, leaving) {
  let pause;
  const { part, redraw } = livePart(null, (signal) => answersTo(draft, signal), leaving);
  const box = h("textarea", {
    id: "draft",
    rows: 12,
    dir: "auto",
    "data-autofocus": true,
    oninput,
  });
  box.placeholder = say.draft.placeholder;
  box.value = draft;

  function oninput() {
    draft = box.value;
    try {
      forThisTab.setItem(DRAFT, draft);
    } catch {
      forThisTab.removeItem(DRAFT); // It is past the browser's quota, and an older one would mislead.
    }
    clearTimeout(pause);
    pause = setTimeout(redraw, PAUSE_MS);
  }

  redraw();
  const field = h(
    "div.sticky",
    h("label.unseen", { for: box.id }, say.draft.label),
    box,
    h("p.aside", say.draft.private),
  );
  return {
    title: say.draft.title,
    content: [heading(say.draft.title, say.draft.lead), h("div.halves", field, part)],
  };
}

async function answersTo(text, signal) {
  if (!text.trim()) return card(say.page.related, empty(say.draft.waiting));
  const [list, { suggestions, more }] = await Promise.all([
    relatedService("RelatedTitles", { text, reasons: true }, signal),
    relatedService("SuggestLinks", { text, k: LINKS }, signal),
  ]);
  const worded = suggestions.filter(({ sentence }) => sentence);
  const row = (suggestion) =>
    h(
      "li",
      h("div.line", h("h3", pageLink(suggestion.target)), score(suggestion.score)),
      mention(suggestion),
    );
  return [
    card(
      [say.draft.links, h("span.count", worded.length)],
      worded.length ? h("ul.rows", worded.map(row)) : empty(say.draft.noLinks),
      more && h("p.aside", say.draft.more),
    ),
    card(say.page.related, list.related.length ? relatedList(list.related) : emptyList(list.note)),
  ];
}
