// The heading that the editors' views share.

import { h } from "../dom.js";
import { say } from "../language.js";
import { address } from "../navigation.js";
import { heading, tabs } from "../parts.js";

const VIEWS = ["orphans", "accepted", "review", "choices"];

export function curateHeading(view, lead, button) {
  const tab = (name) => [address(name), say[name].tab, name === view];
  return [h("div.spread", heading(say.curate, lead), button), tabs(say.curate, VIEWS.map(tab))];
}
