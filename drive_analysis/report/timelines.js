// Draws cut-in probability, risk and speed around the present moment.

const WINDOW = 90; // s; a longer drive scrolls
const [LABEL_WIDTH, RIGHT_MARGIN, AXIS_HEIGHT] = [134, 16, 22]; // px
const topSpeed = series.speed.reduce((top, speed) => Math.max(top, Math.abs(speed)), 10);
const LANES = [
  { name: "Cut-in probability", value: (i) => series.cutIn[i] / 100, tone: (i) => (series.warning[i] ? "medium" : "vehicle") },
  { name: "Scene risk", value: (i) => series.raised[i] / 100, tone: (i) => LEVELS[series.level[i]] },
  { name: "Pedestrian risk", value: (i) => series.people[i] / 2, tone: (i) => LEVELS[series.people[i]] },
  { name: "Ego speed", value: (i) => Math.abs(series.speed[i]) / topSpeed, tone: () => "dim" },
];

function clockText(t, digits = 1) {
  const rounded = Number(t.toFixed(digits));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(digits).padStart(digits ? 3 + digits : 2, "0")}`;
}

/** The start and length of the stretch that is shown at a time. */
function windowAt(t) {
  const length = Math.max(Math.min(duration, WINDOW), 1);
  return [Math.max(Math.min(t - length / 2, duration - length), 0), length];
}

function timeUnder(canvas, x, [start, length]) {
  return start + ((x - LABEL_WIDTH) / (canvas.clientWidth - LABEL_WIDTH - RIGHT_MARGIN)) * length;
}

function drawTimelines(canvas, t) {
  const [pen, width, height] = fresh(canvas);
  const [start, length] = windowAt(t);
  const plotWidth = width - LABEL_WIDTH - RIGHT_MARGIN;
  const xOf = (time) => LABEL_WIDTH + Math.min(Math.max((time - start) / length, 0), 1) * plotWidth;
  const [laneHeight, last] = [(height - AXIS_HEIGHT) / LANES.length, frameAt(start + length)];
  pen.font = `12px ${theme.fontFamily}`;
  LANES.forEach(({ name, value, tone }, lane) => {
    const [floor, tall] = [(lane + 1) * laneHeight, laneHeight - 8];
    pen.fillStyle = colour("dim");
    pen.fillText(name, 16, floor - tall / 2);
    pen.fillStyle = colour("ground");
    pen.fillRect(LABEL_WIDTH, floor - tall, plotWidth, tall);
    for (let i = frameAt(start); i < last; i++) {
      if (series.t[i + 1] - series.t[i] > LONGEST_BLEND) continue;
      const [left, right] = [i, i + 1].map((k) => Math.round(xOf(series.t[k])));
      const [from, to] = [i, i + 1].map((k) => floor - value(k) * tall);
      const shade = colour(tone(i + 1));
      pen.beginPath();
      pen.moveTo(left, from);
      pen.lineTo(right, to);
      [pen.strokeStyle, pen.lineWidth] = [shade, 1.5];
      pen.stroke();
      pen.lineTo(right, floor);
      pen.lineTo(left, floor);
      pen.fillStyle = faded(shade, 0.3);
      pen.fill();
    }
  });
  const tick = length > 45 ? 10 : length > 12 ? 5 : 1;
  [pen.fillStyle, pen.textAlign] = [colour("dim"), "center"];
  for (let time = Math.ceil(start / tick) * tick; time <= start + length; time += tick) {
    pen.fillText(clockText(time, 0), xOf(time), height - AXIS_HEIGHT / 2);
  }
  pen.fillStyle = colour("text");
  pen.fillRect(xOf(t) - 1, 4, 2, height - AXIS_HEIGHT - 4);
}
