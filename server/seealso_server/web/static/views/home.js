// The first view, and the results of a search.

import { eventService, relatedService, request } from "../api.js";
import { h } from "../dom.js";
import { number, say } from "../language.js";
import { address } from "../navigation.js";
import { card, empty, emptyList, figures, heading, pageLink, pager } from "../parts.js";
import { wholeNumber } from "../parts.js";
import { relatedList } from "../related_list.js";
import { onlyNamed, searchBox } from "../search_box.js";
import { session } from "../session.js";
import { closeTitlesCard, hiddenPage } from "./missing.js";

const TITLES = 30;
const TRENDING = 8;

export async function homeView(parameters, signal) {
  const [status, { pages }, trending] = await Promise.all([
    relatedService("GetStatus", {}, signal),
    request("web/starting-points", { signal }),
    session.events && eventService("Trending", { k: TRENDING }, signal),
  ]);
  const popular = (trending?.items ?? []).filter(({ page }) => page);
  const content = h(
    "div.home",
    heading(say.home.title, say.home.lead),
    searchBox({ id: "home-search", label: say.search.label, autofocus: true }),
    pages.length ? h("section", h("h2", say.home.start), pageChips(pages)) : empty(say.home.empty),
    popular.length > 0 &&
      h(
        "section",
        h("h2", say.visitors.trending),
        pageChips(popular.map(({ page, title }) => ({ id: page, title }))),
      ),
    figures([
      [number(status.pages), say.counts.pages],
      [number(status.links), say.counts.links],
      [number(status.orphans), say.counts.orphans],
    ]),
  );
  return { content };
}

/** With `open`, as after Enter, a text that names just one page leads straight to it. */
export async function searchView(parameters, signal) {
  const text = parameters.get("q")?.trim();
  if (!text) return homeView(parameters, signal);
  const from = wholeNumber(parameters.get("from"));
  const [{ titles }, hidden] = await Promise.all([
    relatedService("SearchTitles", { prefix: text, k: TITLES + 1, offset: from }, signal),
    hiddenPage(text, signal, true),
  ]);
  if (parameters.has("open")) {
    const page = hidden ?? onlyNamed(text, titles) ?? (await pageAt(text, titles, signal)).page;
    return {
      redirect: page ? address("page", { title: page.id }) : address("search", { q: text }),
    };
  }
  const { closeTitles = [] } = from ? {} : await pageAt(text, titles, signal);
  const about = await relatedService("RelatedTitles", { text, reasons: true }, signal);
  const title = say.search.results(text);
  const content = [
    heading(title),
    hidden && h("div.notice", h("p", say.search.hidden, " ", pageLink(hidden))),
    closeTitlesCard(closeTitles) ||
      card(
        say.search.titles,
        titles.length ? pageChips(titles.slice(0, TITLES)) : empty(say.search.nothing),
        pager(
          from > 0 && address("search", { q: text, from: Math.max(from - TITLES, 0) }),
          titles.length > TITLES && address("search", { q: text, from: from + TITLES }),
        ),
      ),
    card(say.search.about, about.related.length ? relatedList(about.related) : emptyList()),
  ];
  return { title, content };
}

/** Text that is in no title may be a page's URL or id, or a misspelt title. */
async function pageAt(text, titles, signal) {
  if (titles.length) return {};
  return relatedService("GetPage", { title: text }, signal).then(
    (page) => ({ page }),
    ({ closeTitles }) => ({ closeTitles }),
  );
}

export function pageChips(pages) {
  return h(
    "ul.chips",
    pages.map((page) => h("li", pageLink(page, { among: pages }))),
  );
}
