// The browser's two stores. One that blocks all cookies refuses them too; memory then stands in.

function storage(name) {
  try {
    window[name].getItem("");
    return window[name];
  } catch {
    const kept = new Map();
    return {
      getItem: (key) => kept.get(key) ?? null,
      setItem: (key, value) => kept.set(key, value),
      removeItem: (key) => kept.delete(key),
    };
  }
}

export const forGood = storage("localStorage");
export const forThisTab = storage("sessionStorage");
