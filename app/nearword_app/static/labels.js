// Finds each label a place near its point where it covers no other label or point.

const HEIGHT = 17;
const DOT = 5;
const DISTANCES = [8, 16, 28, 42, 60, 80, 105];
// In degrees: beside the point reads best, then above and below it.
const ANGLES = [0, 180, 270, 90, 315, 45, 225, 135, 338, 22, 202, 158, 292, 68, 248, 112];

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function* candidates({ x, y, labelWidth }) {
  const lean = (value) => Math.max(-1, Math.min(1, value * 1.5));
  for (const distance of DISTANCES) {
    for (const angle of ANGLES) {
      const [dx, dy] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
      const anchor = { x: x + dx * distance, y: y + dy * distance };
      const left = anchor.x + ((lean(dx) - 1) * labelWidth) / 2;
      const top = anchor.y + ((lean(dy) - 1) * HEIGHT) / 2;
      yield { left, top, right: left + labelWidth, bottom: top + HEIGHT, anchor, distance };
    }
  }
}

function boxesAlong([from, to]) {
  const steps = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 4);
  return Array.from({ length: steps }, (_, step) =>
    around({ x: from.x + ((to.x - from.x) * step) / steps, y: from.y + ((to.y - from.y) * step) / steps }, 1));
}

const around = ({ x, y }, reach) => ({ left: x - reach, right: x + reach, top: y - reach, bottom: y + reach });

/** A box for each point's label, or undefined where there is no room. Earlier points choose first. */
export function placeLabels(points, lines, width, height) {
  const taken = points.map((point) => around(point, DOT));
  const crossed = lines.flatMap(boxesAlong);
  const isInside = (box) => box.left >= DOT && box.top >= 0 && box.right <= width - DOT && box.bottom <= height;
  const isClear = (box, others) => !others.some((other) => overlap(box, other));
  return points.map((point) => {
    const free = [...candidates(point)].filter((box) => isInside(box) && isClear(box, taken));
    const box = free.find((box) => box.distance <= DISTANCES[1] && isClear(box, crossed)) ?? free[0];
    if (!box) return undefined;
    taken.push({ ...box, left: box.left - 3, right: box.right + 3 });
    return { ...box, isFar: box.distance > DISTANCES[0] };
  });
}
