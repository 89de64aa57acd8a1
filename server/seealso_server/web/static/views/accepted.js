// The accepted links: those that wait to be written or need a hand, and those on the site.

import { acceptedLinks, downloadButton } from "../accepted_links.js";
import { request } from "../api.js";
import { h } from "../dom.js";
import { say } from "../language.js";
import { address } from "../navigation.js";
import { empty, pager, tabs, wholeNumber } from "../parts.js";
import { suggestionRow } from "../suggestions.js";
import { curateHeading } from "./curate.js";

export async function acceptedView(parameters, signal) {
  const [made, after] = [Number(parameters.has("made")), wholeNumber(parameters.get("after"))];
  const [{ links, next }, progress] = await Promise.all([
    acceptedLinks({ made, after }, signal),
    request("web/link-progress", { signal }),
  ]);
  const pills = [
    [address("accepted"), say.accepted.waiting(progress.waiting), !made],
    [address("accepted", { made: 1 }), say.accepted.made(progress.made), made > 0],
  ];
  const row = (link) => suggestionRow(link, ["source", "target"], () => {});
  const content = [
    curateHeading("accepted", say.accepted.lead, downloadButton()),
    h(
      "section.card",
      tabs(say.accepted.tab, pills, "pills"),
      links.length ? h("ul.rows", links.map(row)) : empty(say.accepted.none),
      pager(
        after > 0 && address("accepted", { made }),
        next && address("accepted", { made, after: next }),
        say.first,
      ),
    ),
  ];
  return { title: say.accepted.tab, content };
}
