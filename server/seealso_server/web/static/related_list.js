// A list of related pages, with their pictures, fields and reasons.

import { h } from "./dom.js";
import { language, say } from "./language.js";
import { pageLink, score } from "./parts.js";

/** `actions(page)` adds an editor's buttons. */
export function relatedList(pages, { model, start = 1, actions } = {}) {
  const item = (page) =>
    h(
      "li.pictured",
      picture(page),
      h(
        "div",
        h(
          "div.line",
          h("h3", pageLink(page, { among: pages })),
          actions?.(page),
          score(page.score, model),
        ),
        fieldList(page),
        h("ul.reasons", page.reasons.map(reason)),
      ),
    );
  return h("ol.related", { start }, pages.map(item));
}

export function isPinned(page) {
  return page.reasons.some(({ kind }) => kind === "pinned");
}

/** The page's own image. Its address is data: only http and https are loaded. */
export function picture({ image, url }) {
  const base = URL.canParse(url) ? url : undefined;
  const source = image && URL.canParse(image, base) && new URL(image, base);
  if (!source || !/^https?:$/.test(source.protocol)) return null;
  const onerror = ({ target }) => (target.style.visibility = "hidden");
  return h("img", {
    referrerpolicy: "no-referrer",
    loading: "lazy",
    alt: "",
    onerror,
    src: source,
  });
}

export function fieldList({ fields, date }) {
  const entries = Object.entries(fields ?? {}).sort();
  if (date) entries.unshift([say.page.date, date.slice(0, 10)]);
  const field = ([name, value]) => h("div", h("dt", name), h("dd", h("bdi", fieldText(value))));
  return entries.length > 0 && h("dl.page-fields", entries.map(field));
}

function fieldText(value) {
  if (typeof value === "boolean") return value ? say.yes : say.no;
  if (typeof value !== "number") return [value].flat().join(", ");
  return value.toLocaleString(language, { useGrouping: "min2", maximumFractionDigits: 6 });
}

function reason({ kind, text, items, count }) {
  const known = say.reasons[kind];
  if (!known) return h("li", { lang: language === "en" ? null : "en" }, text);
  const words = typeof known === "function" ? known(count) : known;
  if (!items.length) return h(`li.badge${kind === "pinned" ? ".pinned" : ""}`, words);
  return h("li", words, ": ", h("bdi", items.join(", ") + (count > items.length ? ", …" : "")));
}
