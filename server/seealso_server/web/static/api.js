// Calls to the server. Paths are relative, so the page also works under a proxy's prefix.

import { forGood, forThisTab } from "./browser_storage.js";

const KEY = "seealso.key";

/** A failed call. `kind` is the API's, in lower case and without its prefix, or "offline". */
export class CallError extends Error {
  constructor(kind, message = "", closeTitles = []) {
    super(message);
    this.kind = kind;
    this.closeTitles = closeTitles;
  }
}

export function storedKey() {
  return forThisTab.getItem(KEY) ?? forGood.getItem(KEY) ?? "";
}

export function storeKey(key, remember = false) {
  forThisTab.removeItem(KEY);
  forGood.removeItem(KEY);
  if (key) (remember ? forGood : forThisTab).setItem(KEY, key);
}

/** GET, or POST where there is a body. */
export async function request(path, { body, signal, key = storedKey() } = {}) {
  if (/[^!-~]/.test(key)) throw new CallError("unauthenticated"); // No header could carry it.
  const headers = {};
  if (key) headers.authorization = `Bearer ${key}`;
  if (body) headers["content-type"] = "application/json";
  let response, content;
  try {
    const method = body ? "POST" : "GET";
    response = await fetch(path, { method, headers, signal, body: body && JSON.stringify(body) });
    content = await response.json();
  } catch (error) {
    if (signal?.reason?.name === "TimeoutError") throw new CallError("deadline_exceeded");
    throw signal?.aborted ? error : new CallError("offline");
  }
  if (response.ok) return content;
  const kind = content.kind?.replace("ERROR_KIND_", "").toLowerCase() ?? "internal";
  throw new CallError(kind, content.message, content.close_titles);
}

const service = (name) => (method, body, signal) =>
  request(`seealso.v1.${name}/${method}`, { body, signal });

export const relatedService = service("RelatedService");
export const pageService = service("PageService");
export const eventService = service("EventService");
export const ratingService = service("RatingService");
