// One page: its related titles with their reasons, its back-links, and the editors' choices.

import { relatedService } from "../api.js";
import { choiceButton, choose, listChoices, MOST_CHOICES, toast } from "../choices.js";
import { conditionControls, conditionsIn, siteFields, written } from "../conditions.js";
import { fill, h } from "../dom.js";
import { number, say, troubleText } from "../language.js";
import { address, go, keepInAddress } from "../navigation.js";
import {
  card,
  empty,
  emptyList,
  link,
  livePart,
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

export async function pageView(parameters, signal) {
  const title = parameters.get("title");
  if (!title) return homeView(parameters, signal);
  const hidden = await hiddenPage(title, signal);
  if (hidden) return hiddenPageView(hidden);
  const state = {
    model: [...models().slice(1), "together"].find((name) => name === parameters.get("model")),
    scope: parameters.get("scope") ?? "",
    ...conditionsIn(parameters),
    unlinked: parameters.has("unlinked") ? 1 : 0,
    from: wholeNumber(parameters.get("from")),
    links: wholeNumber(parameters.get("links")),
  };
  // Asked first and alone: for an unknown title, every call would search for close ones.
  const page = await relatedService("GetPage", { title }, signal);
  const withState = (changed) => address("page", { title: page.id, ...state, ...changed });
  const answers = (asking) => relatedAnswers(page, state, withState, asking);
  const [first, fields, backLinks, marks] = await Promise.all([
    answers(signal),
    siteFields(signal),
    relatedService("BackLinks", { title, k: BACK_LINKS, offset: state.links }, signal),
    may("write") && listChoices({ page_id: page.id, k: MOST_CHOICES }, signal),
  ]);
  const list = livePart(first, answers, signal);
  const linksHere = h("div", backLinksCard(page, backLinks, state, withState));

  /** The controls stay as they are, so that typing goes on. */
  function narrow(changed) {
    keepInAddress({ title: page.id, ...Object.assign(state, changed, { from: 0 }) });
    fill(linksHere, backLinksCard(page, backLinks, state, withState));
    list.redraw();
  }
  const content = [
    pageHeading(page, "page"),
    h(
      "div.columns",
      h(
        "section.card",
        h("h2.unseen", say.page.related),
        filters(state, (changed) => go(withState({ from: 0, ...changed }), { keepPlace: true })),
        (session.fields || state.where) && conditionControls(fields, state, narrow),
        list.part,
      ),
      h("div", linksHere, marks ? curateCard(page, marks.choices) : readOnlyNotice()),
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
  return h(
    "div.filters",
    select(
      "model",
      say.page.model,
      models().map((name) => [name, say.models[name].name]),
    ),
    session.site_scopes.length > 0 && select("scope", say.page.scope, scopes),
    h("label", unlinked, say.page.unlinked),
  );
}

async function relatedAnswers(page, state, withState, signal) {
  const query = {
    title: page.id,
    k: RELATED,
    offset: state.from,
    model: state.model,
    scope: state.scope,
    where: written(state),
    exclude_linked: state.unlinked ? "both" : "none",
    reasons: true,
  };
  const list = await relatedService("RelatedTitles", query, signal).catch((error) => {
    if (error.kind !== "bad_input" && error.kind !== "not_ready") throw error;
    return { error }; // A mistyped filter can be mended where it stands.
  });
  if (list.error)
    return troubleNotice(list.error, null, query.where.length && say.page.badCondition);
  const actions = (other) =>
    may("write") &&
    h(
      "span.actions",
      choiceButton({ kind: "pin", page, other }, isPinned(other)),
      choiceButton({ kind: "block", page, other }, false, { seen: isPinned(other) && "pin" }),
    );
  return [
    list.related.length
      ? relatedList(list.related, { model: state.model, start: state.from + 1, actions })
      : emptyList(list.note),
    pager(
      state.from > 0 && withState({ from: Math.max(state.from - RELATED, 0) }),
      list.more && withState({ from: state.from + RELATED }),
    ),
  ];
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
  const pairs = choices.filter(({ kind }) => ["pin", "block", "bad"].includes(kind));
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
