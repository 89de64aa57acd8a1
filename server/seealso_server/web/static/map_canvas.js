// Draws the map on a canvas, which stays smooth where ten thousand elements would not.

import { h } from "./dom.js";
import { say } from "./language.js";

const MARGIN = 24; // In CSS pixels, as are the next three.
const REACH = 14;
const LINE = 16;
const KEY_STEP = 40;
const MOST_TITLES = 60;
const ZOOMS = [200, 200_000]; // Pixels for the map's side.
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export const topicColour = (topic) => `hsl(${(170 + 137.5 * topic) % 360} 55% 50%)`;

/**
 * `pages` have x and y in 0 to 1, the most linked first. `point` and `open` get one of them.
 * `state` has `orphans`, and the `x`, `y` and `zoom` to start at, as `moved` gives them.
 */
export function mapCanvas(pages, topics, state, signal, { point, open, openTopic, moved }) {
  const canvas = h("canvas.map", { tabindex: 0, role: "application", "aria-label": say.map.help });
  const pen = canvas.getContext("2d");
  const byTopic = topics.map((_, topic) => pages.filter((page) => page.topic === topic));
  const pointers = new Map();
  const view = { x: 0.5, y: 0.5, scale: 0 };
  let [width, height, frame, dragged] = [0, 0, 0, 0];
  let [pointed, fitted] = [null, null];
  let labels = []; // As they were last drawn, which is what a click means.

  const left = (page) => width / 2 + (page.x - view.x) * view.scale;
  const top = (page) => height / 2 + (page.y - view.y) * view.scale;
  const isShown = (page) =>
    (page.orphan || !state.orphans) &&
    Math.abs(page.x - view.x) * view.scale < width / 2 &&
    Math.abs(page.y - view.y) * view.scale < height / 2;

  function redraw() {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      const style = getComputedStyle(canvas);
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      pen.clearRect(0, 0, width, height);
      drawPages(style);
      drawLabels(style);
    });
  }

  function drawPages(style) {
    const size = Math.min(Math.max((0.35 * view.scale) / Math.sqrt(pages.length), 2), 9);
    const square = (page, side) =>
      pen.fillRect(left(page) - side / 2, top(page) - side / 2, side, side);
    pen.fillStyle = style.color;
    for (const page of pages) if (page.orphan && isShown(page)) square(page, 1.2 * size + 1);
    if (pointed) square(pointed, size + 8);
    byTopic.forEach((own, topic) => {
      pen.fillStyle = topicColour(topic);
      for (const page of own) if (isShown(page)) square(page, page.orphan ? 0.8 * size : size);
    });
  }

  /** The topics from afar, and the pages' titles from near by. None covers another. */
  function drawLabels(style) {
    const font = (weight) => (pen.font = `${weight} 12px ${style.fontFamily}`);
    function label(whole, at, weight) {
      const text = whole.length > 32 ? `${whole.slice(0, 30)}…` : whole;
      font(weight);
      const half = pen.measureText(text).width / 2 + 3;
      const x = Math.min(Math.max(left(at), half), width - half);
      return { text, at, weight, half, x, y: Math.max(top(at) - 13, LINE / 2) };
    }
    const overlap = (a, b) => Math.abs(a.x - b.x) < a.half + b.half && Math.abs(a.y - b.y) < LINE;
    const shown = pages.filter(isShown);
    const near = shown.length <= Math.max(pages.length / 2, MOST_TITLES);
    const wanted = near
      ? shown.slice(0, MOST_TITLES).map((page) => label(page.title, page, 400))
      : topics
          .filter((topic) => isShown({ ...topic, orphan: true }))
          .map((topic) => label(topic.name, topic, 600));
    labels = [];
    const isFree = (one) => !labels.some((other) => overlap(one, other));
    for (const one of wanted) if (isFree(one)) labels.push(one);
    // Pointing moves no label, or titles would flee the pointer. A new one takes a free line.
    const own = labels.find(({ at }) => at === pointed);
    if (own) own.weight = 700;
    else if (pointed) {
      const above = label(pointed.title, pointed, 700);
      const lines = [0, 2, -1, 3, -2].map((line) => ({ ...above, y: above.y + line * LINE }));
      labels.push(...lines.filter(isFree).slice(0, 1));
    }
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(pen, {
      fillStyle: style.color,
      strokeStyle: style.backgroundColor,
      lineWidth: 4,
    });
    for (const { text, x, y, weight } of labels) {
      font(weight);
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }

  /** The page or the topic whose label is there. */
  function labelledAt(x, y) {
    return labels.find((one) => Math.abs(one.x - x) <= one.half && Math.abs(one.y - y) <= LINE / 2)
      ?.at;
  }

  function nearestTo(x, y, reach = REACH) {
    let nearest = null;
    for (const page of pages) {
      const [across, down] = [left(page) - x, top(page) - y];
      if (across ** 2 + down ** 2 < reach ** 2 && isShown(page))
        [nearest, reach] = [page, Math.hypot(across, down)];
    }
    return nearest;
  }

  function pointAt(target) {
    canvas.style.cursor = target ? "pointer" : "";
    const page = topics.includes(target) ? null : target;
    if (page === pointed) return;
    point((pointed = page));
    redraw();
  }

  function click(x, y) {
    const labelled = labelledAt(x, y);
    const target = labelled ?? nearestTo(x, y);
    if (topics.includes(target)) openTopic(topics.indexOf(target));
    // A finger cannot hover, so its first tap on a square only names the page.
    else if (labelled || (target && target === pointed)) open(target);
    else pointAt(target);
  }

  /** The zoom is 1 where the whole map fits, so an address shows the same on any screen. */
  function settle() {
    const zoom = view.scale / Math.min(width, height);
    moved({ x: view.x.toFixed(4), y: view.y.toFixed(4), zoom: zoom.toFixed(2) });
    redraw();
  }

  function pan(across, down) {
    view.x = Math.min(Math.max(view.x - across / view.scale, 0), 1);
    view.y = Math.min(Math.max(view.y - down / view.scale, 0), 1);
    settle();
  }

  /** The place under (x, y) stays there. */
  function zoom(factor, x = width / 2, y = height / 2) {
    const before = view.scale;
    view.scale = Math.min(Math.max(before * factor, ZOOMS[0]), ZOOMS[1]);
    const grown = 1 - view.scale / before;
    pan((x - width / 2) * grown, (y - height / 2) * grown);
  }

  function fit(some) {
    if (!width) return void (fitted = some); // The canvas has no size yet.
    const [[west, east], [north, south]] = ["x", "y"].map((axis) => {
      const values = Float32Array.from(some, (page) => page[axis]).sort();
      const strays = some === pages ? 0 : Math.floor(values.length / 50);
      return [values[strays], values.at(-1 - strays)];
    });
    const scales = [
      (width - 2 * MARGIN) / (east - west + 0.02),
      (height - 2 * MARGIN) / (south - north + 0.02),
    ];
    Object.assign(view, {
      x: (west + east) / 2,
      y: (north + south) / 2,
      scale: Math.min(...scales),
    });
    settle();
  }

  const listeners = {
    pointerdown(event) {
      canvas.setPointerCapture(event.pointerId);
      dragged = pointers.size && Infinity;
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    },
    pointermove({ pointerId, offsetX: x, offsetY: y }) {
      if (!pointers.has(pointerId)) return pointAt(labelledAt(x, y) ?? nearestTo(x, y));
      const [oldX, oldY] = pointers.get(pointerId);
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      const apart = (a, b) => Math.hypot(a - other[0], b - other[1]) || 1;
      if (other) zoom(apart(x, y) / apart(oldX, oldY), ...other);
      else pan(x - oldX, y - oldY);
      dragged += Math.hypot(x - oldX, y - oldY);
      pointers.set(pointerId, [x, y]);
    },
    pointerup({ pointerId, offsetX, offsetY }) {
      pointers.delete(pointerId);
      if (dragged < 4) click(offsetX, offsetY);
    },
    pointercancel: ({ pointerId }) => pointers.delete(pointerId),
    wheel(event) {
      event.preventDefault();
      zoom(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 500)), event.offsetX, event.offsetY);
    },
    keydown(event) {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Enter" && pointed) return open(pointed);
      if (Object.hasOwn(ARROWS, event.key)) pan(...ARROWS[event.key].map((way) => way * KEY_STEP));
      else if ("+=-".includes(event.key)) zoom(event.key === "-" ? 1 / 1.4 : 1.4);
      else return;
      event.preventDefault();
      pointAt(nearestTo(width / 2, height / 2, width));
    },
  };
  for (const [type, listener] of Object.entries(listeners))
    canvas.addEventListener(type, listener, { passive: false });

  function start() {
    const [x, y, side] = [state.x, state.y, state.zoom].map(Number);
    if (!(side > 0 && Number.isFinite(x + y + side))) return fit(fitted ?? pages);
    Object.assign(view, { x, y, scale: side * Math.min(width, height) });
    zoom(1); // It keeps the view within its bounds.
  }

  const sizes = new ResizeObserver(() => {
    ({ clientWidth: width, clientHeight: height } = canvas);
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    if (width && !view.scale) start();
    else redraw();
  });
  sizes.observe(canvas);
  signal.addEventListener("abort", () => sizes.disconnect());

  return { canvas, zoom, fit, redraw };
}
