// A title that no visible page has. Only an editor learns that it is hidden.

import { h } from "../dom.js";
import { choiceButton, listChoices } from "../editing.js";
import { say } from "../language.js";
import { address, currentView } from "../navigation.js";
import { card, heading, link } from "../parts.js";
import { may } from "../session.js";
import { pageChips } from "./home.js";

export async function unknownPageView(parameters, signal, error) {
  const name = parameters.get("title") ?? "";
  const marks =
    name && may("write") && (await listChoices({ kind: "hide", page_id: name }, signal));
  if (marks && marks.choices.length) {
    const [hide] = marks.choices;
    const title = hide.page.title || name;
    return {
      title,
      content: [
        heading(title),
        h("div.notice", h("p", say.missing.hidden), choiceButton(hide, true)),
      ],
    };
  }
  const close = error.closeTitles.map((title) => ({ id: title, title }));
  const content = [
    heading(say.missing.title, say.missing.lead(name)),
    close.length > 0 && card(say.missing.close, pageChips(close, currentView())),
    h("p", link(address("search", { q: name }), say.missing.search, { class: "button" })),
  ];
  return { title: say.missing.title, content };
}
