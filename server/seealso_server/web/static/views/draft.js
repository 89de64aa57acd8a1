// A text that is no page yet: what it is related to, and which links it lacks.

import { relatedService } from "../api.js";
import { fill, h } from "../dom.js";
import { say } from "../language.js";
import {
  card,
  empty,
  emptyList,
  heading,
  mention,
  pageLink,
  relatedList,
  troubleNotice,
} from "../parts.js";

const PAUSE_MS = 400;

// Kept out of the address, and so out of logs and shared links, but kept for the Back button.
let draft = "";

export async function draftView(parameters, leaving) {
  let asking = new AbortController();
  let pause;
  const answers = h("div");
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
    clearTimeout(pause);
    pause = setTimeout(ask, PAUSE_MS);
  }

  async function ask() {
    asking.abort();
    if (leaving.aborted) return;
    const { signal } = (asking = new AbortController());
    answers.setAttribute("aria-busy", "true");
    const found = await answersTo(draft, signal).catch((error) => troubleNotice(error, ask));
    if (!signal.aborted) fill(answers, found).removeAttribute("aria-busy");
  }

  await ask();
  const field = h(
    "div.sticky",
    h("label.unseen", { for: box.id }, say.draft.label),
    box,
    h("p.aside", say.draft.private),
  );
  return {
    title: say.draft.title,
    content: [heading(say.draft.title, say.draft.lead), h("div.halves", field, answers)],
  };
}

async function answersTo(text, signal) {
  if (!text.trim()) return card(say.page.related, empty(say.draft.waiting));
  const [list, { suggestions }] = await Promise.all([
    relatedService("RelatedTitles", { text, reasons: true }, signal),
    relatedService("SuggestLinks", { text }, signal),
  ]);
  const worded = suggestions.filter(({ sentence }) => sentence);
  const row = (suggestion) => h("li", h("h3", pageLink(suggestion.target)), mention(suggestion));
  return [
    worded.length > 0 && card(say.draft.links, h("ul.rows", worded.map(row))),
    card(say.page.related, list.related.length ? relatedList(list.related) : emptyList(list.note)),
  ];
}
