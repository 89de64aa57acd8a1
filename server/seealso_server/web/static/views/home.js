// The first view, and the results of a search.

import { relatedService, request } from "../api.js";
import { h } from "../dom.js";
import { number, say } from "../language.js";
import { card, empty, emptyList, figures, heading, pageLink, relatedList } from "../parts.js";
import { searchBox } from "../search_box.js";

const TITLES = 30;

export async function homeView(parameters, signal) {
  const [status, { pages }] = await Promise.all([
    relatedService("GetStatus", {}, signal),
    request("web/starting-points", { signal }),
  ]);
  const content = h(
    "div.home",
    heading(say.home.title, say.home.lead),
    searchBox({ id: "home-search", label: say.search.label, autofocus: true }),
    pages.length ? h("section", h("h2", say.home.start), pageChips(pages)) : empty(say.home.empty),
    figures([
      [number(status.pages), say.counts.pages],
      [number(status.links), say.counts.links],
      [number(status.orphans), say.counts.orphans],
    ]),
  );
  return { content };
}

export async function searchView(parameters, signal) {
  const text = parameters.get("q")?.trim();
  if (!text) return homeView(parameters, signal);
  const [{ titles }, about] = await Promise.all([
    relatedService("SearchTitles", { prefix: text, k: TITLES }, signal),
    relatedService("RelatedTitles", { text, reasons: true }, signal),
  ]);
  const title = say.search.results(text);
  const content = [
    heading(title),
    card(say.search.titles, titles.length ? pageChips(titles) : empty(say.search.nothing)),
    card(say.search.about, about.related.length ? relatedList(about.related) : emptyList()),
  ];
  return { title, content };
}

export function pageChips(pages, view = "page") {
  return h(
    "ul.chips",
    pages.map((page) => h("li", pageLink(page, { view, among: pages }))),
  );
}
