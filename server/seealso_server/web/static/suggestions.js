// Link suggestions that an editor accepts or rejects, and what has become of the accepted ones.

import { h } from "./dom.js";
import { judgedRow } from "./judging.js";
import { say } from "./language.js";
import { pageLink, score } from "./parts.js";

const KEYS = { a: "accepted", r: "rejected" };

/** The sentence, with the words to link marked. `start` counts code points. */
export function mention({ sentence, words, start }) {
  if (!sentence) return h("p.mention.none", say.orphans.noMention);
  const at = [...sentence].slice(0, start).join("").length;
  const parts = [sentence.slice(0, at), h("mark", words), sentence.slice(at + words.length)];
  return h("p.mention", { dir: "auto" }, parts);
}

/** The row names these `ends`, "source" or "target". `judged` is called after each verdict. */
export function suggestionRow(suggestion, ends, judged) {
  const { source: page, target: other, verdict, linked, words, sentence } = suggestion;
  const name = (end) => [h("span.aside", say.orphans[end], " "), pageLink(suggestion[end]), " "];
  const state = linked ? "written" : words ? "waiting" : "manual";
  return judgedRow({ page, other, sentence, keys: KEYS, verdict, judged }, (now, actions) => [
    h(
      "div.line",
      h("h3", ends.map(name)),
      now === "accepted" && h(`span.state.${state}`, say.accepted.states[state]),
      actions,
      !verdict && score(suggestion.score),
    ),
    !linked && mention(suggestion),
  ]);
}
