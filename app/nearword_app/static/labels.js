// Finds each label a place where it covers nothing, and cannot be taken for another point's.

const HEIGHT = 16;
const DOT = 5;
const DISTANCES = [8, 18, 30, 44, 60, 80, 105, 135];
// In degrees: beside the point reads best, then above and below it.
const ANGLES = [0, 180, 270, 90, 315, 45, 225, 135, 338, 22, 202, 158, 292, 68, 248, 112];
// Other points keep this far from a label, which is further than its own point or its line's end.
const CLEARANCE = 14;

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const around = ({ x, y }, reach) => ({ left: x - reach, right: x + reach, top: y - reach, bottom: y + reach });
const gap = (box, { x, y }) =>
  Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));

function* candidates({ x, y, labelWidth }) {
  const lean = (value) => Math.max(-1, Math.min(1, value * 1.5));
  for (const distance of DISTANCES) {
    for (const angle of ANGLES) {
      const [dx, dy] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
      const anchor = { x: x + dx * distance, y: y + dy * distance };
      const left = anchor.x + ((lean(dx) - 1) * labelWidth) / 2;
      const top = anchor.y + ((lean(dy) - 1) * HEIGHT) / 2;
      yield { left, top, right: left + labelWidth, bottom: top + HEIGHT, anchor, isFar: distance > DISTANCES[0] };
    }
  }
}

function boxesAlong([from, to]) {
  const steps = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 4);
  return Array.from({ length: steps }, (_, step) =>
    around({ x: from.x + ((to.x - from.x) * step) / steps, y: from.y + ((to.y - from.y) * step) / steps }, 1));
}

/** A box for each point's label, or undefined where there is no room. A box that `isFar` needs a line to it. */
export function placeLabels(points, arrows, width, height) {
  const [boxes, taken, leaders, shafts] = [points.map(() => undefined), [], [], arrows.flatMap(boxesAlong)];
  const isClear = (box, others) => !others.some((other) => overlap(box, other));
  const isFree = (box, point) =>
    box.left >= DOT && box.top >= 0 && box.right <= width - DOT && box.bottom <= height &&
    isClear(box, taken) && points.every((other) => other === point || gap(box, other) >= CLEARANCE);

  // Labels that fit beside their points go first, so that those on lines do not take their places.
  for (const isFar of [false, true]) {
    points.forEach((point, at) => {
      if (boxes[at]) return;
      const free = [...candidates(point)].filter((box) => box.isFar === isFar && isFree(box, point));
      const dots = points.filter((other) => gap(around(point, DOT), other) > DOT).map((other) => around(other, DOT - 1));
      const leader = (box) => (isFar ? boxesAlong([point, box.anchor]) : []);
      const isLegible = (box) => isClear(box, leaders) && leader(box).every((step) => isClear(step, taken));
      const isPlain = (box) => isClear(box, shafts) && leader(box).every((step) => isClear(step, dots)) && isLegible(box);
      const box = free.find(isPlain) ?? free.find(isLegible) ?? free[0];
      if (!box) return;
      boxes[at] = box;
      taken.push({ ...box, left: box.left - 4, right: box.right + 4 });
      leaders.push(...leader(box));
    });
  }
  return boxes;
}
