// Addresses and history. Every view is one path segment with a query string.

let show;

/** `show({ keepPlace })` draws the view at the current address. */
export function startNavigation(showView) {
  show = showView;
  addEventListener("popstate", async ({ state }) => {
    await show({ keepPlace: true });
    if (state) scrollTo(0, state.scrolled);
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-view]");
    const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (!link || modified) return;
    event.preventDefault();
    go(link.href, { keepPlace: Boolean(link.closest("[data-keep-place]")) });
  });
}

export function address(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `./${view}${String(query) && "?"}${query}`;
}

export function currentView() {
  return location.pathname.split("/").pop();
}

export function go(url, { keepPlace = false } = {}) {
  if (new URL(url, location).href !== location.href) {
    history.replaceState({ scrolled: scrollY }, "");
    history.pushState(null, "", url);
  }
  return show({ keepPlace });
}

/** Let the address follow what the view has changed by itself. */
export function keepInAddress(parameters) {
  history.replaceState(history.state, "", address(currentView(), parameters));
}

/** Draw the view again, leaving the scroll position and the focus where they are. */
export function refresh() {
  return show({ keepPlace: true });
}
