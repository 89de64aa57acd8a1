// What to do next, and below it the figures and curves of `seealso evaluate`, which the server
// makes in the background.

import { relatedService, request } from "../api.js";
import { barTable, rocChart, swatch } from "../charts.js";
import { h } from "../dom.js";
import { toast } from "../choices.js";
import { moment, number, percent, say, troubleText } from "../language.js";
import { address, refresh } from "../navigation.js";
import { card, empty, figures, heading, link, pageLink, tabs, waiting } from "../parts.js";
import { may } from "../session.js";
import { pageChips } from "./home.js";
import { gain } from "./review.js";
import { sourcesCard, taskList, thingsToDo } from "./tasks.js";

const POLL_MS = 1000;
const FEW_HIDDEN_PAIRS = 100;

export async function healthView(parameters, signal) {
  const health = await request("web/health", { signal });
  const [tasks, status, sources] = await Promise.all([
    thingsToDo(signal),
    relatedService("GetStatus", {}, signal),
    sourcesCard(signal),
  ]);
  if (health.state === "measuring") refreshWhenMeasured(health.time, signal);
  const among = parameters.get("among") === "targets" ? "targets" : "all_pages";
  const again =
    may("write") &&
    health.state !== "measuring" &&
    h("button", { onclick: measureAgain }, say.health.again);
  const content = [
    heading(say.health.title, say.health.lead),
    card(
      say.health.toDo,
      tasks.length > 0 && taskList(tasks),
      health.report
        ? !tasks.length && empty(say.health.allDone)
        : h("p.aside", say.health.moreToCome),
    ),
    health.report && qualityCard(health.report.quality, status.teaching),
    sources,
    h("div.spread.part", h("div.heading", h("h2", say.health.measurements), lead(health)), again),
    health.state === "measuring" &&
      waiting(health.report ? say.health.renewing : say.health.measuring),
    health.state === "failed" && h("p.notice.trouble", { role: "alert" }, say.health.failed),
    health.report && sections(health.report, status, among),
  ];
  return { title: say.health.title, content };
}

function refreshWhenMeasured(shown, signal) {
  setTimeout(async () => {
    const health = await request("web/health", { signal }).catch(() => null);
    if (signal.aborted) return;
    if (health?.state === "measuring" && health.time === shown) refreshWhenMeasured(shown, signal);
    else refresh();
  }, POLL_MS);
}

function measureAgain() {
  request("web/health", { body: {} }).then(refresh, (error) =>
    toast(troubleText(error), { trouble: true }),
  );
}

function lead({ report, time, changed_since }) {
  if (!report) return null;
  return h(
    "p.aside",
    say.health.measured(moment(time)),
    changed_since && [" ", say.health.changed],
  );
}

function qualityCard({ strong_lists, found, found_by_words, against_words }, teaching) {
  const sentence = against_words
    ? [
        say.health.against[against_words],
        " ",
        say.health.found(percent(found), percent(found_by_words)),
      ]
    : say.health.strong(percent(strong_lists));
  return card(
    say.health.quality,
    h("p.quality", sentence),
    h("p.aside", gain(teaching), " ", may("write") && link(address("review"), say.review.tab)),
  );
}

function sections(report, status, among) {
  const { health, hidden_links: hidden } = report;
  const band = ({ least, most, pages }) => [
    least === most ? number(least) : `${number(least)}–${number(most)}`,
    pages,
  ];
  const often = health.most_recommended.map((page) => [pageLink(page), page.share.value]);
  return [
    figures([
      [number(status.pages), say.counts.pages],
      [number(status.links), say.counts.links],
      [number(status.orphans), say.counts.orphans],
      [number(health.never_recommended_count), say.health.neverCount],
    ]),
    relatednessCard(report.relatedness),
    hidden ? hiddenLinksCard(hidden) : card(say.health.hidden, empty(say.health.noLinks)),
    hidden && pairsCard(report[among], among),
    h(
      "div.halves",
      card(
        say.health.inLinks,
        h("p.aside", say.health.inLinksAbout),
        barTable([say.health.inLinks, say.health.pages], health.in_links.map(band)),
      ),
      card(
        say.health.most,
        h("p.aside", say.health.mostAbout(health.lists)),
        often.length
          ? barTable([say.health.page, say.health.share], often, (share) => percent(share, 1))
          : empty(say.health.noLists),
      ),
    ),
    card(say.health.never, neverRecommended(health)),
    report.notes.length > 0 &&
      h(
        "details.aside",
        h("summary", say.health.notes),
        h(
          "ul",
          { lang: "en" },
          report.notes.map((note) => h("li", note)),
        ),
      ),
  ];
}

function relatednessCard(test) {
  if (!test) return card(say.health.related, empty(say.health.noSections));
  const rows = Object.entries(test.models).map(([model, { ndcg, recall }]) => [
    modelName(model),
    estimate(ndcg, (value) => number(value, 3)),
    estimate(recall, (value) => percent(value, 1)),
  ]);
  return card(
    say.health.related,
    h("p.aside", say.health.relatedAbout(test.pages)),
    table(say.health.related, say.health.relatedColumns, rows),
  );
}

function hiddenLinksCard({ hidden_pairs: pairs, models }) {
  const share = (value) => percent(value, 1);
  const rows = Object.entries(models)
    .filter(([model]) => model !== "bck") // It lists only linked pages, which this test leaves out.
    .map(([model, result]) => [
      modelName(model),
      estimate(result.recall, share),
      estimate(result.tail_recall, share),
      [result.sampled && result.orphans_reached && "≥ ", estimate(result.orphans_reached, share)],
      estimate(result.empty_lists, share),
      result.most_recommended
        .slice(0, 1)
        .map((page) => [pageLink(page), h("small", share(page.share.value))]),
    ]);
  const caveat = pairs < FEW_HIDDEN_PAIRS && [" ", say.health.few];
  return card(
    say.health.hidden,
    h("p.aside", say.health.hiddenAbout(pairs), caveat),
    table(say.health.hidden, say.health.hiddenColumns, rows),
  );
}

function pairsCard({ pages, linked_pairs: pairs, models }, among) {
  const results = Object.entries(models);
  const curves = results
    .filter(([, { roc }]) => roc.length)
    .map(([model, { roc }]) => [model, roc]);
  const rows = results.map(([model, result]) => [
    [swatch(model), modelName(model)],
    estimate(result.auc, (value) => number(value, 3)),
    say.health.sees[result.sees],
    estimate(result.auc_hidden, (value) => number(value, 3)),
    estimate(result.recommendations, (value) => number(value, 1)),
  ]);
  const choice = tabs(
    say.health.among,
    [
      [address("health"), say.health.allPages, among === "all_pages"],
      [address("health", { among: "targets" }), say.health.targets, among === "targets"],
    ],
    "pills",
  );
  choice.setAttribute("data-keep-place", "");
  return card(
    say.health.pairs,
    h(
      "p.aside",
      say.health.pairsAbout(pairs, pages),
      among === "targets" && [" ", say.health.targetsAbout],
    ),
    choice,
    curves.length
      ? h("div.charted", rocChart(curves), table(say.health.pairs, say.health.pairsColumns, rows))
      : empty(say.health.noPairs),
  );
}

function neverRecommended({ never_recommended: pages, never_recommended_count: count }) {
  if (count === null) return empty(say.health.neverSampled);
  if (!pages.length) return empty(say.health.neverNone);
  return [h("p.aside", say.health.neverAbout(pages.length, count)), pageChips(pages)];
}

function modelName(model) {
  return say.models[model]?.name ?? model;
}

function estimate(figure, format) {
  if (!figure) return "–";
  const { value, low, high } = figure;
  return [format(value), low !== high && h("small", `${format(low)}–${format(high)}`)];
}

function table(label, headers, rows) {
  const row = ([first, ...cells]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      cells.map((cell) => h("td", cell)),
    );
  return h(
    "div.scrolling",
    { tabindex: 0, role: "region", "aria-label": label },
    h(
      "table.results",
      h(
        "thead",
        h(
          "tr",
          headers.map((text) => h("th", { scope: "col" }, text)),
        ),
      ),
      h("tbody", rows.map(row)),
    ),
  );
}
