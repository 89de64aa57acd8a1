// The things to do: as a list, and each with its cases.

import { pageService, relatedService, request } from "../api.js";
import { choiceButton } from "../choices.js";
import { h } from "../dom.js";
import { moment, number, percent, say } from "../language.js";
import { address } from "../navigation.js";
import { card, empty, heading, link, pageLink, siteLink } from "../parts.js";
import { may } from "../session.js";

const OWN_VIEWS = { orphans: "orphans", waiting_links: "accepted" };

export async function thingsToDo(signal) {
  return (await request("web/to-do", { signal })).tasks;
}

export function taskList(tasks) {
  const row = ({ kind, count, sampled }) =>
    h(
      "li",
      { "data-task": kind },
      h("b", sampled && "≈", number(count)),
      h(
        "div",
        h(
          "h3",
          link(
            address(OWN_VIEWS[kind] ?? "task", { kind: !OWN_VIEWS[kind] && kind }),
            say.tasks[kind].title,
          ),
        ),
        h("p.aside", say.tasks[kind].about),
      ),
    );
  return h("ol.rows.tasks", tasks.map(row));
}

export async function taskView(parameters, signal) {
  const kind = parameters.get("kind");
  if (!Object.hasOwn(say.tasks, kind) || OWN_VIEWS[kind]) return { redirect: address("health") };
  const { count, findings = [] } =
    (await thingsToDo(signal)).find((one) => one.kind === kind) ?? {};
  const { title, about } = say.tasks[kind];
  const named =
    kind === "dead_links" ? findings.reduce((n, one) => n + one.count, 0) : findings.length;
  const content = [
    h("p.back", link(address("health"), say.health.toDo)),
    heading([title, h("span.count", number(count ?? 0))], about),
    kind === "failing_sources"
      ? await sourcesCard(signal)
      : h(
          "section.card",
          findings.length
            ? h(
                "ul.rows",
                findings.map((finding) => h("li", FINDINGS[kind](finding))),
              )
            : empty(say.health.taskDone),
          named < count && h("p.aside", say.health.taskGoesOn),
        ),
  ];
  return { title, content };
}

/** Only editors are told why a sync failed. */
export async function sourcesCard(signal) {
  const { sources } = await (may("write")
    ? pageService("ListSources", {}, signal)
    : relatedService("GetStatus", {}, signal));
  const row = ({ name, succeeded_at, failed_at, error, failing }) =>
    h(
      "li",
      h("h3", h("bdi", name)),
      succeeded_at > 0 && h("p.aside", say.health.synced(moment(succeeded_at))),
      failed_at > 0 &&
        h(
          failing ? "p.aside.trouble-text" : "p.aside",
          say.health.syncFailed(moment(failed_at)),
          " ",
          h("span", { lang: "en" }, error),
        ),
    );
  return sources.length > 0 && card(say.health.sources, h("ul.rows", sources.map(row)));
}

function pageLine(page, among, note) {
  return h(
    "div.line",
    h("h3", pageLink(page, { among })),
    h("span.aside", note, " ", siteLink(page.url)),
    may("write") && choiceButton({ kind: "never_recommend", page }, false),
  );
}

const FINDINGS = {
  dead_links: ({ name, count, pages }) => [
    h(
      "div.line",
      h("h3", h("bdi", name), h("span.count", number(count))),
      h("span.aside", link(address("search", { q: name }), say.health.findTarget)),
    ),
    h(
      "p.aside",
      say.health.linkedFrom,
      pages.map((page, at) => [at ? ", " : " ", pageLink(page, { among: pages })]),
    ),
  ],
  copies: ({ count, pages }) => [
    pages.map((page) => pageLine(page, pages)),
    count > pages.length && h("p.aside", say.health.moreCopies(number(count - pages.length))),
  ],
  overexposed: ({ share, pages }) => pageLine(pages[0], [], say.health.inLists(percent(share, 1))),
  without_list: ({ pages }) => h("div.line", h("h3", pageLink(pages[0])), siteLink(pages[0].url)),
};
