// The labelled PCA plot.

import { get } from "./api.js";
import { html, responsive, svg } from "./dom.js";
import { placeLabels } from "./labels.js";
import { link } from "./links.js";
import { card, percent } from "./parts.js";

const LONGEST_LABEL = 28;
const SAVED_STYLES = [
  "fill", "stroke", "stroke-width", "stroke-linejoin", "paint-order", "font-family", "font-size", "font-weight",
];
const ruler = document.createElement("canvas").getContext("2d");

/** Plots words from the version that `reply` came from. `pairs` get arrows, and `focus` stands out. */
export async function plotCard(title, reply, words, { pairs = [], focus } = {}) {
  const projection = await get("projection", { model: `${reply.model}@${reply.version}`, word: [...new Set(words)] });
  const plot = responsive((width) => draw(projection, pairs, focus, width));
  return card(title, html("button", { onclick: () => save(plot.querySelector("svg")) }, "Save as SVG"), plot);
}

function scale(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => from + (to - from) * (most - least > 1e-5 ? (value - least) / (most - least) : 0.5);
}

function draw({ points: projected, explained, model, version }, pairs, focus, width) {
  const height = Math.max(480, Math.min(width * 0.55, 620), Math.min((projected.length * 9000) / width, 1400));
  const margin = Math.min(72, width / 9);
  const toX = scale(projected.map(({ x }) => x), margin, width - margin);
  const toY = scale(projected.map(({ y }) => y), height - 60, 36);
  const points = projected.map(({ word, x, y }) => {
    const letters = [...word];
    const label = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : word;
    ruler.font = `${word === focus ? 700 : 400} 13px ${getComputedStyle(document.body).fontFamily}`;
    return { word, label, x: toX(x), y: toY(y), labelWidth: ruler.measureText(label).width };
  });
  const lines = pairs.map((pair) => pair.map((word) => points.find((point) => point.word === word)));
  const boxes = placeLabels(points, lines, width, height - 26);
  const unlabelled = boxes.filter((box) => !box).length;
  const heads = new Set(pairs.map(([, to]) => to));
  const kind = (word) => (word === focus ? "focus" : heads.has(word) ? "head" : "");
  const caption = unlabelled
    ? `${unlabelled} labels have no room; point at a dot for its word`
    : `${model}@${version} · PCA, ${percent(explained[0] + explained[1])} of the variance`;

  return svg("svg", { class: "plot", width, height, viewBox: `0 0 ${width} ${height}`, "aria-label": "PCA plot" },
    svg("rect", { class: "paper", width, height, rx: 8 }),
    svg("path", { class: "axis", d: `M0 ${toY(0)}H${width}M${toX(0)} 0V${height - 26}` }),
    lines.map(arrow),
    boxes.map((box, at) =>
      Boolean(box?.isFar) &&
      svg("path", { class: "leader", d: `M${points[at].x} ${points[at].y}L${box.anchor.x} ${box.anchor.y}` })),
    points.map(({ word, label, x, y }, at) =>
      svg("a", { class: `point ${kind(word)}`, href: link("words", { word }) },
        svg("title", {}, word),
        svg("circle", { cx: x, cy: y, r: word === focus ? 6 : 4.5 }),
        boxes[at] && svg("text", { x: boxes[at].left, y: boxes[at].bottom - 4 }, label))),
    svg("text", { class: "caption", x: 12, y: height - 10 }, caption));
}

function arrow([from, to]) {
  const end = Math.hypot(to.x - from.x, to.y - from.y) - 7;
  const turn = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  const transform = `translate(${from.x} ${from.y}) rotate(${turn})`;
  return end > 8 && svg("path", { class: "arrow", transform, d: `M0 0H${end - 8}v-3l8 3l-8 3v-3z` });
}

/** The file has no style sheet and no links, so each element takes its looks with it. */
function save(plot) {
  const copy = (node) => {
    // XML cannot hold control characters.
    if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/[\p{Cc}\uFFFE\uFFFF]/gu, "\uFFFD");
    const style = getComputedStyle(node);
    const attributes = Object.fromEntries([
      ...[...node.attributes].map(({ name, value }) => [name, value]),
      ...SAVED_STYLES.map((name) => [name, style.getPropertyValue(name)]),
    ]);
    const tag = node.tagName === "a" ? "g" : node.tagName;
    return svg(tag, { ...attributes, href: null, class: null }, [...node.childNodes].map(copy));
  };
  const file = new Blob([new XMLSerializer().serializeToString(copy(plot))], { type: "image/svg+xml" });
  const href = URL.createObjectURL(file);
  html("a", { href, download: "nearword.svg" }).click();
  URL.revokeObjectURL(href);
}
