// What this browser's key opens, which index the page is about, and what that index has.

import { relatedService, request, storedKey, storeKey } from "./api.js";

export let session = null;

export const may = (scope) => session?.scopes.includes(scope) ?? false;

export async function loadSession() {
  let withdrawn = false;
  const facts = await factsFor(storedKey()).catch((error) => {
    if (error.kind !== "unauthenticated") throw error;
    storeKey("");
    withdrawn = true;
    return factsFor("");
  });
  const asks = storedKey() || !facts.keyed;
  const { indexes } = asks ? await relatedService("ListIndexes", {}) : { indexes: [] };
  session = { ...facts, indexes, withdrawn };
}

/** Fails for a key that the server does not know. Where it has several indexes, one must be named. */
export function factsFor(key) {
  return request("web/session", { key }).catch((error) => {
    const unknown = error.kind === "unknown_index";
    if (error.kind !== "bad_input" && !unknown) throw error;
    return { keyed: Boolean(key), scopes: [], unchosen: true, unknown };
  });
}
