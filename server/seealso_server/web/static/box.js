// The "see also" box, for other sites' pages:
//   <script src="https://HOST/box.js" data-title="Otter" async></script>
// It adds plain markup after its own tag, or nothing where there is nothing to show.
(async () => {
  const script = document.currentScript;
  const settings = script.dataset;
  const HEADINGS = { en: "See also", tr: "Ayrıca bakınız" };

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  /** A source's URL is data: only http and https are followed. */
  function addressOf(page) {
    const named = (_, field) => encodeURIComponent(page[field]).replaceAll("%2F", "/");
    const given = settings.href?.replace(/\{(id|title)\}/g, named) ?? page.url;
    const anchor = (href) => Object.assign(element("a"), { href }); // It parses, and never throws.
    const url = anchor(given ?? "");
    // A title such as "/elsewhere.example" must not turn the site's pattern into another host.
    const strays = settings.href && url.host !== anchor(settings.href).host;
    return given && ["http:", "https:"].includes(url.protocol) && !strays ? url.href : null;
  }

  function item(page) {
    const href = addressOf(page);
    return element("li", href ? Object.assign(element("a", page.title), { href }) : page.title);
  }

  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  const title =
    settings.title ?? document.querySelector("h1")?.textContent.trim() ?? document.title;
  const source = new URL("box.json", script.src);
  const query = { title, k: settings.k, exclude_linked: settings.excludeLinked };
  source.search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));

  let answer;
  try {
    answer = await (await fetch(source, { credentials: "omit", referrerPolicy: "origin" })).json();
  } catch {
    answer = { message: `no answer; does the server run with --embed-origin ${location.origin}?` };
  }
  if (answer.message) console.warn(`seealso: ${answer.message}`);
  if (!answer.related?.length) return;

  const language = script.closest("[lang]")?.lang.split("-")[0].toLowerCase();
  const heading = settings.heading ?? (language === "tr" ? HEADINGS.tr : HEADINGS.en);
  const box = element("nav", element("ul", ...answer.related.map(item)));
  if (heading) box.prepend(element("h2", heading));
  box.className = "seealso";
  box.setAttribute("aria-label", heading || HEADINGS.en);
  if (document.body.contains(script)) script.after(box);
  else document.body.append(box);
})();
