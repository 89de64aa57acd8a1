// The choice of index, on a server that has several.

import { relatedService } from "../api.js";
import { h } from "../dom.js";
import { say } from "../language.js";
import { empty, heading } from "../parts.js";
import { session } from "../session.js";

export async function indexesView() {
  const { indexes } = await relatedService("ListIndexes", {});
  const inside = /\/indexes\/[^/]+\/[^/]*$/.test(location.pathname);
  const item = ({ name, available }) =>
    h(
      "li",
      h(
        "a",
        {
          href: `${inside ? ".." : "indexes"}/${encodeURIComponent(name)}/`,
          "aria-current": name === session.index && "true",
        },
        name,
        !available && h("small", " ", say.indexes.unavailable),
      ),
    );
  const list = indexes.length ? h("ul.chips", indexes.map(item)) : empty(say.indexes.none);
  return {
    title: say.indexes.title,
    content: [
      session.unknown && h("p.notice.trouble", { role: "alert" }, say.errors.unknown_index),
      heading(say.indexes.title, say.indexes.lead),
      list,
    ],
  };
}
