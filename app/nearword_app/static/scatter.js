// The labelled PCA plot.

import { get } from "./api.js";
import { download, html, responsive, svg } from "./dom.js";
import { placeLabels } from "./labels.js";
import { link } from "./links.js";
import { card, counted, percent } from "./parts.js";

const LONGEST_LABEL = 28;
const SHORTEST_ARROW = 24;
// Most systems have a font with Arial's widths, so the labels fit where the saved file is opened.
const FONT = "Arial, Helvetica, sans-serif";
const SAVED_STYLES = ["fill", "stroke", "stroke-width", "stroke-linejoin", "font-family", "font-size", "font-weight"];
const ruler = document.createElement("canvas").getContext("2d");

/** Plots `items`, as /similar gives them, from the version of `reply`. `pairs` get arrows, and `focus` stands out. */
export async function plotCard(title, reply, items, { pairs = [], focus } = {}) {
  const byWord = new Map(items.map((item) => [item.word, item]));
  const projection = await get("projection", { model: `${reply.model}@${reply.version}`, word: [...byWord.keys()] });
  const points = projection.points.map((point) => ({ ...byWord.get(point.word), ...point }));
  const plot = responsive((width) => draw({ ...projection, points }, pairs, focus, width));
  return card(title, html("button", { onclick: () => save(plot.querySelector("svg")) }, "Save as SVG"), plot);
}

/** It says how the word was read, since the saved file has no notices beside it. */
function labelOf({ word, match, resolved }) {
  const short = (text) => ([...text].length > LONGEST_LABEL ? `${[...text].slice(0, LONGEST_LABEL - 1).join("")}…` : text);
  return short(word) + { exact: "", corrected: ` (as ${short(resolved ?? "")})`, subword: " (unseen)" }[match];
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
  const points = projected.map((point) => {
    const label = labelOf(point);
    ruler.font = `${point.word === focus ? 700 : 400} 13px ${FONT}`;
    return { ...point, label, x: toX(point.x), y: toY(point.y), labelWidth: ruler.measureText(label).width };
  });
  const lines = pairs.map((pair) => pair.map((word) => points.find((point) => point.word === word)));
  const boxes = placeLabels(points, lines, width, height - 26);
  const unlabelled = boxes.filter((box) => !box).length;
  const heads = new Set(pairs.map(([, to]) => to));
  const kind = (word) => (word === focus ? "focus" : heads.has(word) ? "head" : "");
  const caption = unlabelled
    ? `No room for ${counted(unlabelled, "label")}; point at a dot for its word`
    : `${model}@${version} · PCA, ${percent(explained[0] + explained[1])} of the variance`;

  const frame = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT };
  return svg("svg", { class: "plot", ...frame, "aria-label": "PCA plot" },
    svg("rect", { class: "paper", width, height, rx: 8 }),
    svg("path", { class: "axis", d: `M0 ${toY(0)}H${width}M${toX(0)} 0V${height - 26}` }),
    lines.map(arrow),
    boxes.map((box, at) =>
      Boolean(box?.isFar) &&
      svg("path", { class: "leader", d: `M${points[at].x} ${points[at].y}L${box.anchor.x} ${box.anchor.y}` })),
    points.map(({ word, match, label, x, y }, at) =>
      svg("a", { class: `point ${match} ${kind(word)}`, href: link("words", { word }) },
        svg("title", {}, label.includes("…") ? word : label),
        svg("circle", { cx: x, cy: y, r: word === focus ? 6 : 4.5 }),
        boxes[at] && labelIn(boxes[at], label, x))),
    svg("text", { class: "caption", x: 12, y: height - 10 }, caption));
}

/** The text is fixed at the end nearer its point, where it stays in any font. */
function labelIn({ left, top, right, bottom }, label, pointX) {
  const [x, anchor] = right < pointX ? [right, "end"] : left > pointX ? [left, "start"] : [(left + right) / 2, "middle"];
  return [
    // A halo would need `paint-order`, which few programs besides browsers know.
    svg("rect", { x: left, y: top + 2, width: right - left, height: bottom - top - 3, "fill-opacity": 0.75 }),
    svg("text", { x, y: bottom - 4, "text-anchor": anchor }, label),
  ];
}

/** Between close points there is no room for a straight arrow, so it makes an arch. */
function arrow([from, to]) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const turn = Math.atan2(to.y - from.y, to.x - from.x);
  // Not a `transform`, which ImageMagick gets wrong.
  const at = (along, across = 0) =>
    `${from.x + along * Math.cos(turn) - across * Math.sin(turn)} ${from.y + along * Math.sin(turn) + across * Math.cos(turn)}`;
  const [shaft, head] = length < SHORTEST_ARROW
    ? [`C${at(-22, -34)} ${at(length, -40)} ${at(length, -14)}`, [at(length, -6), at(length - 3, -14), at(length + 3, -14)]]
    : [`L${at(length - 15)}`, [at(length - 7), at(length - 15, -3), at(length - 15, 3)]];
  return svg("g", { class: "arrow" },
    svg("path", { class: "shaft", d: `M${at(0)}${shaft}` }), svg("path", { d: `M${head.join("L")}z` }));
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
  download("nearword.svg", "image/svg+xml", new XMLSerializer().serializeToString(copy(plot)));
}
