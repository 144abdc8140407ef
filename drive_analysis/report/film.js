// Unpacks the frames that film.py wrote, a reel at a time, into world coordinates.

const drive = JSON.parse(document.getElementById("drive").textContent);
const series = drive.timelines;
const duration = series.t.at(-1);
const KEPT_REELS = 6;
const reels = new Map();

/** The last shown frame at or before a time. */
function frameAt(t) {
  let [low, high] = [0, series.t.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (series.t[middle] <= t + 1e-6) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The frames from `first` to `last`, as far as the drive has them. */
async function framesBetween(first, last) {
  const numbers = [];
  for (let number = first; number <= Math.min(last, series.t.length - 1); number++) numbers.push(number);
  const size = drive.framesPerReel;
  return Promise.all(numbers.map(async (number) => (await reel(Math.floor(number / size)))[number % size]));
}

function reel(number) {
  if (!reels.has(number)) {
    reels.set(number, unpack(number));
    if (reels.size > KEPT_REELS) reels.delete(reels.keys().next().value);
  }
  return reels.get(number);
}

async function unpack(number) {
  const text = atob(document.getElementById(`reel${number}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const frames = await new Response(stream).json();
  return frames.map((frame, i) => inWorld(frame, number * drive.framesPerReel + i));
}

function inWorld(frame, number) {
  const [x, y, yaw] = frame.pose;
  const [cos, sin, unit] = [Math.cos(yaw), Math.sin(yaw), drive.unit];
  const turned = (dx, dy) => [(cos * dx - sin * dy) * unit, (sin * dx + cos * dy) * unit];
  const placed = (point) => turned(...point).map((value, axis) => value + (axis ? y : x));
  const users = frame.id.map((id, i) => ({
    id,
    kind: frame.kind[i],
    opacity: 0.2 + 0.08 * frame.existence[i],
    position: placed(frame.position[i]),
    heading: frame.heading[i] / 100 + yaw,
    size: frame.size[i].map((value) => value * unit),
    cutIn: frame.cutIn[i],
    warning: frame.warning[i],
    level: Math.max(frame.level[i], frame.driver[0] === id ? series.level[number] : 0),
    spread: frame.spread[i].map((values) => values.map((value) => value * unit)),
    paths: [],
  }));
  frame.path.forEach((changes, i) => {
    const offsets = [[0, 0]]; // from the road user
    let [stepX, stepY, dx, dy] = [0, 0, 0, 0];
    for (let k = 0; k < changes.length; k += 2) {
      dx += stepX += changes[k];
      dy += stepY += changes[k + 1];
      offsets.push(turned(dx, dy));
    }
    users[frame.pathOf[i]].paths.push({ probability: frame.pathProbability[i] / 100, offsets });
  });
  return {
    t: series.t[number],
    pose: frame.pose,
    body: frame.body,
    centre: frame.centre.map(placed),
    lines: frame.lines.map((offset) => offset * unit),
    measured: frame.measured,
    users: new Map(users.map((user) => [user.id, user])),
  };
}
