// A title that no visible page has. Only an editor learns that it is hidden.

import { request } from "../api.js";
import { choiceButton } from "../choices.js";
import { h } from "../dom.js";
import { say } from "../language.js";
import { address } from "../navigation.js";
import { card, heading, link } from "../parts.js";
import { may } from "../session.js";

/** For an editor, the hidden page that a name means; readers get the next best, or none. */
export async function hiddenPage(title, signal, byTitle = false) {
  if (!may("write")) return null;
  const query = new URLSearchParams({ title, ...(byTitle && { by_title: 1 }) });
  return (await request(`web/hidden-page?${query}`, { signal })).page;
}

export function hiddenPageView(page) {
  const notice = h(
    "div.notice",
    h("p", say.missing.hidden, page.by_source && [" ", say.missing.bySource]),
    page.by_editor && choiceButton({ kind: "hide", page }, true),
  );
  return { title: page.title, content: [heading(page.title), notice] };
}

export function closeTitlesCard(titles) {
  const chip = (title) => h("li", link(address("search", { q: title, open: 1 }), h("bdi", title)));
  return titles.length > 0 && card(say.missing.close, h("ul.chips", titles.map(chip)));
}

export async function unknownPageView(parameters, signal, error) {
  const name = parameters.get("title") ?? parameters.get("source") ?? "";
  const hidden = await hiddenPage(name, signal);
  if (hidden) return hiddenPageView(hidden);
  const content = [
    heading(say.missing.title, say.missing.lead(name)),
    closeTitlesCard(error.closeTitles),
    h("p", link(address("search", { q: name }), say.missing.search, { class: "button" })),
  ];
  return { title: say.missing.title, content };
}
