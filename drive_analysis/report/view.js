// Draws the road from above, with the ego driving to the right.

const theme = getComputedStyle(document.documentElement);
const colour = (name) => theme.getPropertyValue(`--${name}`).trim();
const faded = (hex, opacity) => hex + Math.round(255 * opacity).toString(16).padStart(2, "0");
const LEVELS = ["low", "medium", "high"];
const [UNKNOWN, BICYCLE, PEDESTRIAN] = [0, 6, 7];
const HORIZON = 5; // s
const LONGEST_BLEND = 1; // s between two frames; more is a gap in the drive
const EGO_AT = 0.2; // of the view's width
const LABELLED_CUT_IN = 25; // %

/** A canvas's context, cleared and measured in CSS pixels. */
function fresh(canvas) {
  const [width, height, ratio] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
  [canvas.width, canvas.height] = [width * ratio, height * ratio];
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  pen.font = `600 12px ${theme.fontFamily}`;
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return [pen, width, height];
}

/** `frames` start with the one at or before `t`; `span` is the view's width in metres. */
function drawView(canvas, frames, t, span, chosen) {
  const [pen, width, height] = fresh(canvas);
  const [now, next = now] = frames;
  const step = next.t - now.t;
  const share = step > 0 && step < LONGEST_BLEND ? (t - now.t) / step : 0;
  const blend = (from, to) => from.map((value, i) => value + share * (to[i] - value));
  const pose = blend(now.pose, next.pose);
  const users = [...now.users.values()].map((user) => ({
    ...user,
    position: blend(user.position, (next.users.get(user.id) ?? user).position),
  }));

  pen.fillStyle = colour("ground");
  pen.fillRect(0, 0, width, height);
  const scale = width / span;
  const toScreen = new DOMMatrix().translate(width * EGO_AT, height / 2).scale(scale, -scale)
    .rotate((-pose[2] * 180) / Math.PI);
  // Drawing relative to the ego keeps a long drive's coordinates within a canvas's single precision.
  const near = ([x, y]) => [x - pose[0], y - pose[1]];
  pen.save();
  pen.transform(toScreen.a, toScreen.b, toScreen.c, toScreen.d, toScreen.e, toScreen.f);
  drawGround(pen, pose, span, 1 / scale);
  drawRoad(pen, now, near, 1 / scale);
  const layers = [
    (user) => drawForecast(pen, user, near(user.position), now.pose[2], 1 / scale),
    (user) => drawHappened(pen, user, frames, near, 1 / scale),
    (user) => drawBody(pen, user, near(user.position), toneOf(user)),
  ];
  for (const draw of layers) {
    for (const user of users) {
      pen.globalAlpha = user.opacity;
      draw(user);
    }
  }
  pen.globalAlpha = 1;
  const [front, rear, egoWidth] = now.body;
  const middle = [Math.cos(pose[2]), Math.sin(pose[2])].map((value) => (value * (front - rear)) / 2);
  drawBody(pen, { kind: 1, heading: pose[2], size: [front + rear, egoWidth] }, middle, colour("text"));
  pen.restore();
  for (const user of users) {
    const { x, y } = toScreen.transformPoint(new DOMPoint(...near(user.position)));
    drawLabel(pen, user, x, y - (user.size[1] / 2) * scale, user.id === chosen);
  }
}

function toneOf(user) {
  if (user.level || user.warning) return colour(LEVELS[Math.max(user.level, 1)]);
  return colour(user.kind === PEDESTRIAN || user.kind === BICYCLE ? "person" : "vehicle");
}

/** A smooth line near the points, from the first to the last. */
function curve(pen, points) {
  pen.beginPath();
  pen.moveTo(...points[0]);
  for (let i = 1; i < points.length - 1; i++) {
    pen.quadraticCurveTo(...points[i], ...points[i].map((value, axis) => (value + points[i + 1][axis]) / 2));
  }
  pen.lineTo(...points.at(-1));
}

/** Dots every 5 m, fixed to the ground, which show the ego's motion and the scale. */
function drawGround(pen, [x, y], span, pixel) {
  const reach = Math.ceil(span / 5) * 5;
  pen.fillStyle = faded(colour("dim"), 0.25);
  for (let dx = -reach - (x % 5); dx < reach; dx += 5) {
    for (let dy = -reach - (y % 5); dy < reach; dy += 5) pen.fillRect(dx, dy, 1.5 * pixel, 1.5 * pixel);
  }
}

function drawRoad(pen, frame, near, pixel) {
  const centre = frame.centre.map(near);
  const beside = (offset) => centre.map(([x, y], i) => {
    const [before, after] = [centre[Math.max(i - 1, 0)], centre[Math.min(i + 1, centre.length - 1)]];
    const angle = Math.atan2(after[1] - before[1], after[0] - before[0]);
    return [x - offset * Math.sin(angle), y + offset * Math.cos(angle)];
  });
  const band = (left, right, style) => {
    curve(pen, beside((left + right) / 2));
    [pen.lineWidth, pen.strokeStyle] = [left - right, style];
    pen.stroke();
  };
  band(frame.lines[0], frame.lines[3], colour("road"));
  band(frame.lines[1], frame.lines[2], faded(colour("text"), 0.035));
  frame.lines.forEach((offset, i) => {
    pen.setLineDash(frame.measured[i] ? [] : [2 * pixel, 6 * pixel]);
    band(offset + 0.6 * pixel, offset - 0.6 * pixel, faded(colour("text"), frame.measured[i] ? 0.3 : 0.2));
  });
  pen.setLineDash([]);
}

function drawForecast(pen, user, [x, y], yaw, pixel) {
  const tone = toneOf(user);
  pen.lineCap = "round";
  for (const { probability, offsets } of user.paths) {
    curve(pen, offsets.map(([dx, dy]) => [x + dx, y + dy]));
    pen.strokeStyle = faded(tone, 0.2 + 0.6 * probability);
    pen.lineWidth = (1.5 + 5.5 * probability) * pixel;
    pen.stroke();
  }
  user.spread.forEach(([sigmaX, sigmaY, rho], i) => {
    const [dx, dy] = user.paths[0].offsets[drive.ellipsePoints[i]];
    const [xx, yy, xy] = [sigmaX ** 2, sigmaY ** 2, rho * sigmaX * sigmaY];
    const radii = [1, -1].map((sign) => Math.sqrt(Math.max((xx + yy) / 2 + sign * Math.hypot((xx - yy) / 2, xy), 0)));
    pen.beginPath();
    pen.ellipse(x + dx, y + dy, ...radii, yaw + Math.atan2(2 * xy, xx - yy) / 2, 0, 2 * Math.PI);
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [faded(tone, 0.1), faded(tone, 0.45), pixel];
    pen.fill();
    pen.stroke();
  });
}

function drawHappened(pen, user, frames, near, pixel) {
  const later = frames.slice(1).filter((frame) => frame.t - frames[0].t <= HORIZON && frame.users.has(user.id));
  if (!later.length) return;
  curve(pen, [user, ...later.map((frame) => frame.users.get(user.id))].map(({ position }) => near(position)));
  pen.setLineDash([0, 7 * pixel]);
  [pen.strokeStyle, pen.lineWidth] = [colour("text"), 2.6 * pixel];
  pen.stroke();
  pen.setLineDash([]);
}

function drawBody(pen, { kind, heading, size: [length, width] }, [x, y], tone) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(heading);
  [pen.fillStyle, pen.shadowColor, pen.shadowBlur] = [tone, faded(tone, 0.55), 14];
  pen.beginPath();
  if (kind === PEDESTRIAN) pen.arc(0, 0, 0.5, 0, 2 * Math.PI);
  else pen.roundRect(-length / 2, -width / 2, length, width, [0.3, 0.6, 0.6, 0.3]);
  pen.fill();
  if (kind !== UNKNOWN && kind < BICYCLE) {
    [pen.fillStyle, pen.shadowBlur] = [faded(colour("page"), 0.55), 0];
    pen.beginPath();
    pen.roundRect(length / 2 - (length > 6 ? 1.2 : 1.9), -width * 0.38, 0.7, width * 0.76, [0.1, 0.35, 0.35, 0.1]);
    if (length <= 6) pen.roundRect(0.5 - length / 2, -width * 0.34, 0.4, width * 0.68, 0.15);
    pen.fill();
  }
  pen.restore();
}

function drawLabel(pen, user, x, y, isChosen) {
  const facts = isChosen ? [`track ${user.id}`] : [];
  if (user.warning || user.cutIn >= LABELLED_CUT_IN) facts.push(`${user.warning ? "CUT-IN" : "cut-in"} ${user.cutIn}%`);
  if (user.level) facts.push(LEVELS[user.level].toUpperCase());
  if (!facts.length) return;
  const text = facts.join(" · ");
  const width = pen.measureText(text).width + 16;
  pen.beginPath();
  pen.roundRect(x - width / 2, y - 30, width, 21, 6);
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [faded(colour("page"), 0.88), toneOf(user), 1];
  pen.fill();
  pen.stroke();
  [pen.fillStyle, pen.textAlign] = [toneOf(user), "center"];
  pen.fillText(text, x, y - 19);
}
