// Pieces that several views share.

import { fill, h } from "./dom.js";
import { number, say, troubleText } from "./language.js";
import { address } from "./navigation.js";

const TYPING_PAUSE_MS = 400;

export function link(href, content, attributes = {}) {
  return h("a", { href, "data-view": true, ...attributes }, content);
}

/** The title, with the id where another of `among` has the same title, and any alias that matched. */
export function pageName(page, among = []) {
  const twin = among.some((other) => other.title === page.title && other.id !== page.id);
  return [
    h("bdi", page.title || page.id),
    twin && h("small", " ", page.id),
    page.alias && h("small", " ", say.search.alias(page.alias)),
  ];
}

export function pageLink(page, { view = "page", among } = {}) {
  return link(address(view, { title: page.id }), pageName(page, among));
}

/** A link to the page on its own site. A source's URL is data: only http and https are followed. */
export function siteLink(url) {
  if (!/^https?:\/\//i.test(url)) return null;
  return h("a.outward", { href: url, target: "_blank", rel: "noopener noreferrer" }, say.page.open);
}

export function heading(title, lead) {
  return h("div.heading", h("h1", title), lead && h("p.lead", lead));
}

export function card(title, ...content) {
  return h("section.card", h("h2", title), content);
}

export function empty(text) {
  return h("p.empty", text);
}

/** Why a list is empty. The server says it in English. */
export function emptyList(note) {
  return empty(say.notes[note] ?? say.page.nothing);
}

export function troubleNotice(error, retry, words) {
  const detail = ["bad_input", "too_large", "not_ready", "internal"].includes(error.kind);
  return h(
    "div.notice.trouble",
    { role: "alert" },
    h("p", words || troubleText(error)),
    detail && error.message && h("p.detail", { lang: "en" }, error.message),
    retry && h("button", { onclick: retry }, say.retry),
  );
}

/** Links to sibling views, from `[href, label, isCurrent]`. */
export function tabs(label, entries, look = "tabs") {
  const tab = ([href, text, current]) => link(href, text, { "aria-current": current && "page" });
  return h(`nav.${look}`, { "aria-label": label }, entries.map(tab));
}

/** Large figures, from `[value, label]`. */
export function figures(entries) {
  return h(
    "dl.figures",
    entries.map(([value, label]) => h("div", h("dt", label), h("dd", value))),
  );
}

export function pager(previous, next, previousLabel = say.previous) {
  if (!previous && !next) return null;
  return h(
    "div.pager",
    previous && link(previous, previousLabel, { class: "button" }),
    next && link(next, say.next, { class: "button next" }),
  );
}

/** A field whose text counts once the typing pauses, and at once on Enter or on leaving it. */
export function liveField(attributes, apply) {
  const input = h("input", { type: "search", spellcheck: "false", ...attributes });
  let [applied, pause] = [input.value];
  function now() {
    clearTimeout(pause);
    if (input.isConnected && input.value !== applied) apply((applied = input.value));
  }
  input.addEventListener("change", now);
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(now, TYPING_PAUSE_MS);
  });
  return input;
}

/** A part of a view that is drawn again by itself. `redraw` drops what is still being fetched. */
export function livePart(content, load, leaving) {
  const part = h("div", content);
  let asking = new AbortController();
  async function redraw() {
    asking.abort();
    const signal = AbortSignal.any([(asking = new AbortController()).signal, leaving]);
    part.setAttribute("aria-busy", "true");
    const found = await load(signal).catch((error) => troubleNotice(error, redraw));
    if (!signal.aborted) fill(part, found).removeAttribute("aria-busy");
  }
  return { part, redraw };
}

export function waiting(text) {
  return h("div.notice", { role: "status" }, h("span.spinner"), h("p", text));
}

export function wholeNumber(text) {
  return /^\d{1,9}$/.test(text) ? Number(text) : 0;
}

export function bar(share) {
  const filled = h("span");
  filled.style.width = `${100 * Math.min(Math.max(share, 0), 1)}%`;
  return h("span.bar", { "aria-hidden": "true" }, filled);
}

/** The scores of `ref` are counts; the others lie in 0 to 1. */
export function score(value, model) {
  if (model === "ref") return h("span.score", { title: say.score }, number(Math.floor(value)));
  return h("span.score", { title: say.score }, bar(value), number(value, 2));
}
