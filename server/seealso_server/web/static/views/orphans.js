// The pages that nothing links to, each with the links that it deserves.

import { downloadButton } from "../accepted_links.js";
import { relatedService } from "../api.js";
import { fill, h } from "../dom.js";
import { store } from "../editing.js";
import { say } from "../language.js";
import { address } from "../navigation.js";
import { empty, heading, link, mention, pageLink, pager, score, tabs } from "../parts.js";
import { may } from "../session.js";

const ORPHANS = 10;
const SUGGESTIONS = 3;
const SUGGESTIONS_FOR_ONE = 10;

export async function orphansView(parameters, signal) {
  const [title, after] = [parameters.get("title"), parameters.get("after") ?? ""];
  const found = title
    ? [await relatedService("GetPage", { title }, signal)]
    : (await relatedService("ListOrphans", { k: ORPHANS + 1, after }, signal)).orphans;
  const pages = found.slice(0, ORPHANS);
  const k = title ? SUGGESTIONS_FOR_ONE : SUGGESTIONS;
  const cards = [];
  for (const page of pages) {
    // One by one, so that the view takes a single place in the server's queue.
    const { suggestions } = await relatedService("SuggestLinks", { target: page.id, k }, signal);
    const rows = suggestions.length
      ? h("ul.rows", suggestions.map(suggestionRow))
      : h("p.aside", say.orphans.nothing);
    cards.push(h("section.card.orphan", h("h2", pageLink(page, { among: pages })), rows));
  }
  const content = [
    curateHeading("orphans", title ? say.orphans.leadForOne : say.orphans.lead),
    !may("write") &&
      h(
        "div.notice",
        h("p", say.orphans.readOnly),
        link(address("key"), say.key.enter, { class: "button" }),
      ),
    cards.length ? cards : h("div.card", empty(after ? say.orphans.end : say.orphans.none)),
    pager(
      (after || title) && address("orphans"),
      found.length > ORPHANS && address("orphans", { after: pages.at(-1).id }),
      say.orphans.first,
    ),
  ];
  return { title: say.orphans.tab, content };
}

export function curateHeading(view, lead) {
  const tab = (name) => [address(name), say[name].tab, name === view];
  return [
    h("div.spread", heading(say.curate, lead), may("write") && downloadButton()),
    tabs(say.curate, [tab("orphans"), tab("choices")]),
  ];
}

function suggestionRow(suggestion) {
  const { source: page, target: other } = suggestion;
  const actions = h("span.actions");
  const row = h(
    "li",
    h(
      "div.line",
      h("h3", h("span.aside", say.orphans.from, " "), pageLink(page)),
      actions,
      score(suggestion.score),
    ),
    mention(suggestion),
  );

  const button = (label, kind, undo) =>
    h(
      "button.small",
      {
        "aria-label": `${label}: ${page.title} → ${other.title}`,
        onclick: () => judge(kind, undo),
      },
      label,
    );

  function draw(verdict) {
    row.className = verdict ?? "";
    const open = [
      button(say.choices.kinds.accepted.make, "accepted", false),
      button(say.choices.kinds.rejected.make, "rejected", false),
    ];
    fill(
      actions,
      verdict
        ? [h("span.badge", say.choices.kinds[verdict].name), button(say.undo, verdict, true)]
        : open,
    );
  }

  async function judge(kind, undo) {
    if (!(await store({ kind, page, other }, undo))) return;
    draw(undo ? null : kind);
    actions.querySelector("button").focus();
  }

  if (may("write")) draw(null);
  return row;
}
