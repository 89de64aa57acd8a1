// One page: its related titles with their reasons, its back-links, and the editors' choices.

import { relatedService } from "../api.js";
import { choiceButton, choose, listChoices, toast } from "../choices.js";
import { h } from "../dom.js";
import { number, say, troubleText } from "../language.js";
import { address, go } from "../navigation.js";
import {
  card,
  empty,
  emptyList,
  link,
  pageLink,
  pager,
  siteLink,
  tabs,
  troubleNotice,
  wholeNumber,
} from "../parts.js";
import { fieldList, isPinned, picture, relatedList } from "../related_list.js";
import { findTitles, onlyNamed, searchBox } from "../search_box.js";
import { may, session } from "../session.js";
import { choiceList } from "./choice_list.js";
import { homeView } from "./home.js";
import { readOnlyNotice } from "./key.js";
import { hiddenPage, hiddenPageView } from "./missing.js";

export const models = () => [
  "blend",
  ...(session.events ? ["together"] : []),
  "links",
  "trm",
  "con",
  "bck",
  "ref",
  "rnd",
];

const RELATED = 10;
const BACK_LINKS = 12;
const CHOICES = 1000;

export async function pageView(parameters, signal) {
  const title = parameters.get("title");
  if (!title) return homeView(parameters, signal);
  const hidden = await hiddenPage(title, signal);
  if (hidden) return hiddenPageView(hidden);
  const state = {
    model: [...models().slice(1), "together"].find((name) => name === parameters.get("model")),
    scope: parameters.get("scope") ?? "",
    where: parameters.get("where") ?? "",
    unlinked: parameters.has("unlinked") ? 1 : 0,
    from: wholeNumber(parameters.get("from")),
    links: wholeNumber(parameters.get("links")),
  };
  const query = {
    title,
    k: RELATED,
    offset: state.from,
    model: state.model,
    scope: state.scope,
    where: state.where
      .split(";")
      .map((part) => part.trim())
      .filter(Boolean),
    exclude_linked: state.unlinked ? "both" : "none",
    reasons: true,
  };
  // Asked first and alone: for an unknown title, every call would search for close ones.
  const page = await relatedService("GetPage", { title }, signal);
  const [list, backLinks, marks] = await Promise.all([
    relatedService("RelatedTitles", query, signal).catch((error) => {
      if (error.kind !== "bad_input" && error.kind !== "not_ready") throw error;
      return { related: [], error }; // A mistyped filter can be mended where it stands.
    }),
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
        marks ? curateCard(page, marks.choices) : readOnlyNotice(),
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
      picture(page),
      h(
        "div.titled",
        h("h1", h("bdi", page.title)),
        page.scope && h("span.badge.scope", { title: say.page.scope }, page.scope),
        page.categories.slice(0, 6).map((name) => h("span.badge", name)),
      ),
      (page.summary || page.excerpt) && h("p.lead", { dir: "auto" }, page.summary || page.excerpt),
      fieldList(page),
      h(
        "ul.facts",
        facts.map((fact) => fact && h("li", fact)),
      ),
    ),
    tabs(say.page.views, [tab("page", say.page.related), tab("compare", say.compare.tab)]),
  ];
}

function filters(state, set) {
  /** The first of `options` is the default, which the address leaves out. */
  const select = (name, label, options) =>
    h(
      "label",
      label,
      h(
        "select",
        {
          id: name,
          onchange: ({ target }) => set({ [name]: target.selectedIndex && target.value }),
        },
        options.map(([value, text]) =>
          h("option", { value, selected: value === state[name] }, text),
        ),
      ),
    );
  const scopes = [
    ["", say.page.ownScope],
    ["any", say.page.anyScope],
    ...session.site_scopes.map((name) => [name, name]),
  ];
  const unlinked = h("input", {
    id: "unlinked",
    type: "checkbox",
    checked: Boolean(state.unlinked),
    onchange: () => set({ unlinked: Number(unlinked.checked) }),
  });
  const where = h("input", {
    id: "where",
    type: "search",
    value: state.where,
    placeholder: say.page.whereExample,
    spellcheck: "false",
  });
  function onsubmit(event) {
    event.preventDefault();
    set({ where: where.value.trim() });
  }
  return h(
    "form.filters",
    { onsubmit },
    select(
      "model",
      say.page.model,
      models().map((name) => [name, say.models[name].name]),
    ),
    session.site_scopes.length > 0 && select("scope", say.page.scope, scopes),
    h("label", unlinked, say.page.unlinked),
    (session.fields || state.where) && h("label.grow", say.page.where, where),
  );
}

function relatedCard(page, list, state, withState) {
  const set = (changed) => go(withState({ from: 0, ...changed }), { keepPlace: true });
  const actions = (other) =>
    may("write") &&
    h(
      "span.actions",
      choiceButton({ kind: "pin", page, other }, isPinned(other)),
      choiceButton({ kind: "block", page, other }, false, { seen: isPinned(other) && "pin" }),
    );
  return h(
    "section.card",
    h("h2.unseen", say.page.related),
    filters(state, set),
    list.error && troubleNotice(list.error),
    list.related.length
      ? relatedList(list.related, { model: state.model, start: state.from + 1, actions })
      : !list.error && emptyList(list.note),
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
    h(
      "p.aside",
      suggestions,
      h("br"),
      link(address("orphans", { source: page.id }), say.page.suggestFrom),
    ),
  );
  section.querySelector(".pager")?.setAttribute("data-keep-place", "");
  return section;
}

function curateCard(page, choices) {
  const pin = (other) => choose({ kind: "pin", page, other });
  const pinNamed = (text) =>
    findTitles(text).then(
      (titles) => {
        const other = onlyNamed(text, titles);
        return other ? pin(other) : toast(say.page.pickOne, { trouble: true });
      },
      (error) => toast(troubleText(error), { trouble: true }),
    );
  const shunned = choices.some(({ kind }) => kind === "never_recommend");
  const pairs = choices.filter(({ kind }) => kind === "pin" || kind === "block");
  return card(
    say.curate,
    searchBox({
      id: "pin-search",
      label: say.page.pinAnother,
      pick: pin,
      enter: pinNamed,
    }),
    pairs.length > 0 && choiceList(pairs),
    h(
      "div.actions",
      choiceButton({ kind: "never_recommend", page }, shunned),
      choiceButton({ kind: "hide", page }, false),
    ),
  );
}
