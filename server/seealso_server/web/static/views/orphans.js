// The pages that nothing links to, each with the links that it deserves; or the links of one page.

import { acceptedLinks, downloadButton } from "../accepted_links.js";
import { relatedService, request } from "../api.js";
import { fill, h } from "../dom.js";
import { number, say } from "../language.js";
import { address } from "../navigation.js";
import { empty, link, pageLink, pager, wholeNumber } from "../parts.js";
import { may } from "../session.js";
import { suggestionRow } from "../suggestions.js";
import { curateHeading } from "./curate.js";
import { readOnlyNotice } from "./key.js";

const ORPHANS = 10;
const SUGGESTIONS = 3;
const SUGGESTIONS_FOR_ONE = 20;
const MOST_SUGGESTIONS = 1000;

export async function orphansView(parameters, signal) {
  const subject = parameters.get("source") ? "source" : "target";
  const name = parameters.get("source") || parameters.get("title");
  const after = parameters.get("after") ?? "";
  const found = name
    ? [await relatedService("GetPage", { title: name }, signal)]
    : (await relatedService("ListOrphans", { k: ORPHANS + 1, after }, signal)).orphans;
  const pages = found.slice(0, ORPHANS);
  const asked = wholeNumber(parameters.get("k")) || SUGGESTIONS_FOR_ONE;
  const k = name ? Math.min(asked, MOST_SUGGESTIONS) : SUGGESTIONS;
  const progress = may("write") && (await progressCard(signal));
  const cards = [];
  // One by one, so that the view takes a single place in the server's queue.
  for (const page of pages) cards.push(await pageCard(page, pages, subject, k, progress, signal));
  const content = [
    curateHeading(
      "orphans",
      name ? say.orphans.leadFor[subject] : say.orphans.lead,
      progress && downloadButton(),
    ),
    progress ? progress.card : readOnlyNotice(),
    cards.length ? cards : h("div.card", empty(after ? say.orphans.end : say.orphans.none)),
    pager(
      (after || name) && address("orphans"),
      found.length > ORPHANS && address("orphans", { after: pages.at(-1).id }),
      say.orphans.first,
    ),
  ];
  return { title: say.orphans.tab, content };
}

async function pageCard(page, among, subject, k, progress, signal) {
  const [{ suggestions, more }, earlier] = await Promise.all([
    relatedService("SuggestLinks", { [subject]: page.id, k }, signal),
    progress && acceptedLinks({ page_id: page.id }, signal),
  ]);
  const accepted = (earlier?.links ?? []).filter((one) => one[subject].id === page.id);
  const ends = [subject === "source" ? "target" : "source"];
  const rows = [...accepted, ...suggestions].map((one) =>
    suggestionRow(one, ends, progress.update),
  );
  const named = subject === "source" ? { source: page.id } : { title: page.id };
  const further = address("orphans", { ...named, k: k + SUGGESTIONS_FOR_ONE });
  return h(
    "section.card.orphan",
    h("h2", pageLink(page, { among })),
    rows.length ? h("ul.rows", rows) : h("p.aside", say.orphans.nothing),
    more &&
      h("p.aside", { "data-keep-place": among.length === 1 }, link(further, say.orphans.more)),
  );
}

async function progressCard(signal) {
  const card = h("div.card.link-progress", { role: "status" });
  let asked = 0;

  async function update() {
    const turn = ++asked;
    const now = await request("web/link-progress", { signal });
    if (turn !== asked) return;
    // The bar also counts the pages that were orphans, so that it does not fall back on a sync.
    const [done, all] = [now.adopted + now.promised, now.adopted + now.orphans];
    const label = say.orphans.progress(number(now.promised), number(now.orphans));
    fill(
      card,
      h(
        "p",
        h("b", label),
        now.adopted > 0 && [" ", say.orphans.adopted(number(now.adopted))],
        " ",
        link(address("accepted"), say.orphans.links(number(now.waiting), number(now.made))),
      ),
      h("progress", { max: all || 1, value: done, "aria-label": label }),
      h("p.aside.keys", say.orphans.keys),
    );
  }

  await update();
  return { card, update: () => update().catch(() => {}) }; // The verdict's own call reports trouble.
}
