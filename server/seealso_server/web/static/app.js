// Draws the masthead, and the view that the address names.

import { CallError } from "./api.js";
import { fill, h, ignoreDoubleClicks } from "./dom.js";
import { languageButton, say } from "./language.js";
import { address, currentView, refresh, startNavigation } from "./navigation.js";
import { link, troubleNotice } from "./parts.js";
import { searchBox } from "./search_box.js";
import { loadSession, may, session } from "./session.js";
import { acceptedView } from "./views/accepted.js";
import { choicesView } from "./views/choice_list.js";
import { compareView } from "./views/compare.js";
import { draftView } from "./views/draft.js";
import { healthView } from "./views/health.js";
import { homeView, searchView } from "./views/home.js";
import { indexesView } from "./views/indexes.js";
import { keyView } from "./views/key.js";
import { mapView } from "./views/map.js";
import { unknownPageView } from "./views/missing.js";
import { orphansView } from "./views/orphans.js";
import { pageView } from "./views/page.js";
import { ratingsView } from "./views/ratings.js";
import { reviewView } from "./views/review.js";
import { taskView } from "./views/tasks.js";
import { visitorsView } from "./views/visitors.js";

// A view is `async (parameters, signal) => ({ title, content })`, or gives `{ redirect }`. The
// server has the same paths.
const VIEWS = {
  "": { draw: homeView, section: "", scope: "read" },
  search: { draw: searchView, section: "", scope: "read" },
  page: { draw: pageView, section: "", scope: "read" },
  compare: { draw: compareView, section: "", scope: "read" },
  map: { draw: mapView, section: "map", scope: "read" },
  draft: { draw: draftView, section: "draft", scope: "read" },
  orphans: { draw: orphansView, section: "orphans", scope: "read" },
  accepted: { draw: acceptedView, section: "orphans", scope: "write" },
  review: { draw: reviewView, section: "orphans", scope: "write" },
  choices: { draw: choicesView, section: "orphans", scope: "write" },
  health: { draw: healthView, section: "health", scope: "read" },
  task: { draw: taskView, section: "health", scope: "write" },
  visitors: { draw: visitorsView, section: "visitors", scope: "read" },
  ratings: { draw: ratingsView, section: "ratings", scope: "ratings" },
  sites: { draw: indexesView, section: "sites" },
  key: { draw: keyView, section: "key" },
};

const main = document.querySelector("main");
let leaving = new AbortController();
let firstView = true;
let lastTyped = 0;

async function show({ keepPlace = false } = {}) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [begun, parameters] = [performance.now(), new URLSearchParams(location.search)];
  main.setAttribute("aria-busy", "true");
  const { title, content, redirect } = await viewOrTrouble(parameters, signal);
  if (signal.aborted) return;
  if (redirect) {
    history.replaceState(null, "", redirect);
    return show();
  }

  const focused = document.activeElement;
  const places = keepPlace ? idsFrom(focused) : [];
  // Somebody who has begun the next search meanwhile keeps the box, its text and the focus.
  const typing = focused.id === "masthead-search" && (lastTyped > begun || keepPlace);
  const unsent = focused.matches("main input") && lastTyped > begun && focused.value;
  if (!typing) drawMasthead(parameters);
  fill(main, content).removeAttribute("aria-busy");
  document.title = [title, session?.indexes.length > 1 && session.index, "seealso"]
    .filter(Boolean)
    .join(" · ");
  const again = places.map((id) => document.getElementById(id)).find(Boolean);
  if (unsent && again?.id === focused.id) again.value = unsent;
  const next = again || main.querySelector("[data-autofocus]") || (!firstView && main);
  if (next && !typing) next.focus({ preventScroll: true });
  if (!keepPlace) scrollTo(0, 0);
  firstView = false;
}

/** Where the focus may go after a redraw: the same control or, if that is gone, the next. */
function idsFrom(focused) {
  const controls = [...document.querySelectorAll(":is(a, button, input, select, textarea)[id]")];
  const at = controls.indexOf(focused);
  return at < 0 ? [] : controls.slice(at).map(({ id }) => id);
}

async function viewOrTrouble(parameters, signal) {
  const { draw, scope } = VIEWS[currentView()];
  try {
    if (!session) await loadSession();
    if (scope && session.unchosen) return await indexesView();
    if (scope && !may(scope)) return keyView(parameters, signal, scope);
    return await draw(parameters, signal).catch((error) => {
      if (error.kind === "unknown_title") return unknownPageView(parameters, signal, error);
      if (error.kind === "unknown_index") return loadSession().then(indexesView);
      if (error.kind === "unauthenticated" || error.kind === "permission_denied")
        return loadSession().then(() => keyView(parameters, signal, scope));
      throw error;
    });
  } catch (error) {
    if (!(error instanceof CallError || signal.aborted)) console.error(error);
    return { title: say.trouble, content: [h("h1", say.trouble), troubleNotice(error, refresh)] };
  }
}

function drawMasthead(parameters) {
  const { section } = VIEWS[currentView()];
  const tab = (view, label) =>
    link(address(view), label, { "aria-current": view === section && "page" });
  const skip = (event) => {
    event.preventDefault();
    main.focus();
  };
  const redraw = () => {
    drawMasthead(parameters);
    refresh();
  };
  const searchable = may("read") && currentView() !== "";
  const value = currentView() === "search" && parameters.get("q");
  fill(
    document.querySelector(".masthead"),
    h("a.skip", { href: "#main", onclick: skip }, say.skip),
    link(address(""), [h("img", { src: "static/icon.svg", alt: "" }), "seealso"], {
      class: "brand",
    }),
    !session?.unchosen &&
      h(
        "nav",
        { "aria-label": say.sections },
        tab("", say.explore),
        tab("map", say.map.tab),
        tab("draft", say.draft.tab),
        tab("orphans", say.curate),
        tab("health", say.health.tab),
        session?.events && tab("visitors", say.visitors.tab),
        session?.ratings && tab("ratings", say.ratings.tab),
      ),
    searchable && searchBox({ id: "masthead-search", label: say.search.label, value }),
    h(
      "div.tools",
      h(
        "nav",
        { "aria-label": say.server },
        session?.indexes.length > 1 && tab("sites", say.indexes.tab(session.index)),
        session?.keyed && tab("key", say.key.tab),
      ),
      languageButton(redraw),
    ),
  );
}

document.addEventListener("input", () => (lastTyped = performance.now()));
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  document.querySelector("[role=combobox]")?.select();
});

ignoreDoubleClicks();
startNavigation(show);
show();
