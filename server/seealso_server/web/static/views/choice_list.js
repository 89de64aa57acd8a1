// Everything that editors have chosen, each with its way back.

import { h } from "../dom.js";
import { choiceButton, listChoices } from "../choices.js";
import { say } from "../language.js";
import { address } from "../navigation.js";
import { empty, pageLink, pager, tabs, wholeNumber } from "../parts.js";
import { curateHeading } from "./curate.js";

const KINDS = ["pin", "block", "hide", "never_recommend", "good", "bad", "accepted", "rejected"];
const CHOICES = 50;

export async function choicesView(parameters, signal) {
  const kind = KINDS.find((name) => name === parameters.get("kind"));
  const from = wholeNumber(parameters.get("from"));
  const { choices, more } = await listChoices({ kind, k: CHOICES, offset: from }, signal);
  const filter = (name) => [
    address("choices", { kind: name }),
    name ? say.choices.kinds[name].name : say.choices.all,
    name === kind,
  ];
  const content = [
    curateHeading("choices", say.choices.lead),
    h(
      "section.card",
      tabs(say.choices.filter, [undefined, ...KINDS].map(filter), "pills"),
      choices.length ? choiceList(choices) : empty(say.choices.none),
      pager(
        from > 0 && address("choices", { kind, from: Math.max(from - CHOICES, 0) }),
        more && address("choices", { kind, from: from + CHOICES }),
      ),
    ),
  ];
  return { title: say.choices.tab, content };
}

export function choiceList(choices) {
  const name = (page) => (page.title ? pageLink(page) : h("span.aside", say.choices.gone(page.id)));
  const row = (choice) =>
    h(
      "li.line",
      choice.idle
        ? h("span.badge.idle", say.choices.idle[choice.idle])
        : h("span.badge", say.choices.kinds[choice.kind].name),
      h(
        "span.grow",
        choice.path ? say.choices.byPath(choice.path) : name(choice.page),
        choice.other && [choice.kind === "block" ? " ↔ " : " → ", name(choice.other)],
      ),
      choiceButton(choice, true, { place: "list" }),
    );
  return h("ul.rows.choices", choices.map(row));
}
