// One page: its related titles with their reasons, its back-links, and the editors' choices.

import { relatedService } from "../api.js";
import { h } from "../dom.js";
import { choiceButton, choose, listChoices } from "../editing.js";
import { number, say } from "../language.js";
import { address, go } from "../navigation.js";
import {
  card,
  empty,
  emptyList,
  isPinned,
  link,
  pageLink,
  pager,
  relatedList,
  siteLink,
  tabs,
  wholeNumber,
} from "../parts.js";
import { searchBox } from "../search_box.js";
import { may } from "../session.js";
import { choiceList } from "./choices.js";
import { homeView } from "./home.js";

export const MODELS = ["blend", "trm", "con", "bck", "ref", "rnd"];

const RELATED = 10;
const BACK_LINKS = 12;
const CHOICES = 1000;

export async function pageView(parameters, signal) {
  const title = parameters.get("title");
  if (!title) return homeView(parameters, signal);
  const state = {
    model: MODELS.slice(1).find((name) => name === parameters.get("model")),
    unlinked: parameters.has("unlinked") ? 1 : 0,
    from: wholeNumber(parameters.get("from")),
    links: wholeNumber(parameters.get("links")),
  };
  const query = {
    title,
    k: RELATED,
    offset: state.from,
    model: state.model,
    exclude_linked: state.unlinked ? "both" : "none",
    reasons: true,
  };
  // Asked first and alone: for an unknown title, every call would search for close ones.
  const page = await relatedService("GetPage", { title }, signal);
  const [list, backLinks, marks] = await Promise.all([
    relatedService("RelatedTitles", query, signal),
    relatedService("BackLinks", { title, k: BACK_LINKS, offset: state.links }, signal),
    may("write") && listChoices({ page_id: page.id, k: CHOICES }, signal),
  ]);
  const withState = (changed) => address("page", { title: page.id, ...state, ...changed });
  const content = [
    pageHeading(page, "page"),
    h(
      "div.columns",
      relatedCard(page, list, state, withState),
      h(
        "div",
        backLinksCard(page, backLinks, state, withState),
        marks && curateCard(page, marks.choices),
      ),
    ),
  ];
  return { title: page.title, content };
}

export function pageHeading(page, view) {
  const facts = [
    page.aliases.length > 0 && say.page.aliases(page.aliases.slice(0, 5).join(", ")),
    page.entries > 1 && say.page.entries(page.entries),
    say.page.words(page.words),
    say.page.links(page.in_links, page.out_links),
    siteLink(page.url),
  ];
  const tab = (name, label) => [address(name, { title: page.id }), label, name === view];
  return [
    h(
      "div.heading",
      h(
        "div.titled",
        h("h1", h("bdi", page.title)),
        page.categories.slice(0, 6).map((name) => h("span.badge", name)),
      ),
      page.excerpt && h("p.lead", { dir: "auto" }, page.excerpt),
      h(
        "ul.facts",
        facts.map((fact) => fact && h("li", fact)),
      ),
    ),
    tabs(say.page.views, [tab("page", say.page.related), tab("compare", say.compare.tab)]),
  ];
}

function relatedCard(page, list, state, withState) {
  const set = (changed) => go(withState({ from: 0, ...changed }), { keepPlace: true });
  const model = h(
    "select",
    { id: "model", onchange: () => set({ model: model.value === MODELS[0] ? "" : model.value }) },
    MODELS.map((name) =>
      h("option", { value: name, selected: name === state.model }, say.models[name].name),
    ),
  );
  const unlinked = h("input", {
    id: "unlinked",
    type: "checkbox",
    checked: Boolean(state.unlinked),
    onchange: () => set({ unlinked: Number(unlinked.checked) }),
  });
  const actions = (other) =>
    may("write") &&
    h(
      "span.actions",
      choiceButton({ kind: "pin", page, other }, isPinned(other)),
      choiceButton({ kind: "block", page, other }, false),
    );
  return h(
    "section.card",
    h("h2.unseen", say.page.related),
    h("div.filters", h("label", say.page.model, model), h("label", unlinked, say.page.unlinked)),
    list.related.length
      ? relatedList(list.related, { model: state.model, start: state.from + 1, actions })
      : emptyList(list.note),
    pager(
      state.from > 0 && withState({ from: Math.max(state.from - RELATED, 0) }),
      list.more && withState({ from: state.from + RELATED }),
    ),
  );
}

function backLinksCard(page, { related, more }, state, withState) {
  const suggestions = link(address("orphans", { title: page.id }), say.page.suggest);
  const section = card(
    [say.page.backLinks, h("span.count", number(page.in_links))],
    related.length
      ? h(
          "ul.plain.back-links",
          related.map((other) => h("li", pageLink(other, { among: related }))),
        )
      : empty(page.in_links ? say.page.nothing : say.page.orphan),
    pager(
      state.links > 0 && withState({ links: Math.max(state.links - BACK_LINKS, 0) }),
      more && withState({ links: state.links + BACK_LINKS }),
    ),
    h("p.aside", suggestions),
  );
  section.querySelector(".pager")?.setAttribute("data-keep-place", "");
  return section;
}

function curateCard(page, choices) {
  const pin = (other) => choose({ kind: "pin", page, other });
  const shunned = choices.some(({ kind }) => kind === "never_recommend");
  const pairs = choices.filter(({ kind }) => kind === "pin" || kind === "block");
  return card(
    say.curate,
    searchBox({
      id: "pin-search",
      label: say.page.pinAnother,
      pick: pin,
      enter: (id) => pin({ id, title: id }),
    }),
    pairs.length > 0 && choiceList(pairs),
    h(
      "div.actions",
      choiceButton({ kind: "never_recommend", page }, shunned),
      choiceButton({ kind: "hide", page }, false),
    ),
  );
}
