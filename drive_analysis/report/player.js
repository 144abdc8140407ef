// Fills in the page and answers the mouse and the keyboard. Text only ever enters as text.

const byId = (id) => document.getElementById(id);
const RATES = [1, 2, 4, 0.25, 0.5];
const [NARROWEST, WIDEST] = [25, 250]; // m across the view
const state = { t: 0, playing: false, rate: 0, span: 85, chosen: null, group: "All" };

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

async function render() {
  const { t } = state;
  const now = frameAt(t);
  const frames = await framesBetween(now, frameAt(t + HORIZON) + 1);
  if (t !== state.t) return; // a later call will draw
  drawView(byId("view"), frames, t, state.span, state.chosen?.id);
  drawTimelines(byId("timelines"), t);
  byId("scrubber").value = t;
  byId("clock").textContent = `${clockText(t)} / ${clockText(duration)}`;
  byId("speed").textContent = `${series.speed[now]} km/h`;
  byId("risk").textContent = `${LEVELS[series.level[now]].toUpperCase()} RISK`;
  byId("risk").style.background = colour(LEVELS[series.level[now]]);
  byId("status").textContent = ["", "DEGRADED", "STALE"][series.status[now]];
  byId("rate").textContent = `${RATES[state.rate]}×`;
}

function seek(t) {
  state.t = Math.min(Math.max(t, 0), duration);
  return render();
}

async function play(playing) {
  const run = (state.playing = playing && Symbol());
  byId("play").classList.toggle("playing", playing);
  byId("play").ariaLabel = playing ? "Pause" : "Play";
  if (playing && state.t >= duration) state.t = 0;
  for (let before = performance.now(); run && state.playing === run; ) {
    await new Promise(requestAnimationFrame);
    const elapsed = Math.min((performance.now() - before) / 1000, 0.25);
    before = performance.now();
    if (state.playing === run) await seek(state.t + elapsed * RATES[state.rate]);
    if (state.t >= duration) play(false);
  }
}

function choose(event) {
  if (!event) return;
  state.chosen?.button.classList.remove("current");
  state.chosen = event;
  event.button.classList.add("current");
  const list = byId("events");
  list.scrollTop += event.button.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
  seek(event.look);
}

const inGroup = (group) => drive.events.filter((event) => group === "All" || event.group === group);

function stepEvent(direction) {
  const events = inGroup(state.group);
  const at = events.indexOf(state.chosen);
  const stillThere = at >= 0 && Math.abs(state.chosen.look - state.t) < 0.5;
  if (stillThere) choose(events[at + direction]);
  else choose(direction > 0 ? events.find((e) => e.look > state.t) : events.findLast((e) => e.look < state.t));
}

function zoom(factor) {
  state.span = Math.min(Math.max(state.span * factor, NARROWEST), WIDEST);
  render();
}

function listEvents() {
  for (const event of drive.events) {
    event.button = add(add(byId("events"), "li"), "button");
    event.button.dataset.tone = event.tone;
    event.button.onclick = () => choose(event);
    add(event.button, "b", event.title);
    add(event.button, "time", clockText(event.t));
    add(event.button, "small", event.facts);
  }
  for (const group of new Set(["All", ...drive.events.map((event) => event.group)])) {
    const filter = add(byId("filters"), "button", `${group} ${inGroup(group).length}`);
    filter.ariaPressed = group === state.group;
    filter.onclick = () => {
      state.group = group;
      for (const other of byId("filters").children) other.ariaPressed = other === filter;
      for (const event of drive.events) event.button.parentNode.hidden = group !== "All" && event.group !== group;
    };
  }
}

function fillIn() {
  document.title = `${drive.name} · roadcast`;
  byId("name").textContent = drive.name;
  byId("summary").textContent = drive.summary;
  byId("scrubber").max = duration;
  for (const { label, value, note } of drive.figures) {
    const tile = add(byId("figures"), "div");
    add(tile, "span", label);
    add(tile, "b", value);
    add(tile, "small", note);
  }
  for (const error of drive.pathErrors) {
    const row = add(byId("errors"), "tr");
    const metres = [error.likeliest, error.constant_velocity].map((value) => `${value.toFixed(2)} m`);
    for (const text of [error.group, `${error.horizon} s`, ...metres, error.samples]) add(row, "td", text);
  }
  listEvents();
}

function listen() {
  const step = (direction, far) =>
    seek(far ? state.t + 5 * direction : series.t[frameAt(state.t) + direction] ?? state.t);
  const keys = {
    " ": () => play(!state.playing),
    arrowleft: (key) => step(-1, key.shiftKey),
    arrowright: (key) => step(1, key.shiftKey),
    home: () => seek(0),
    end: () => seek(duration),
    n: () => stepEvent(1),
    p: () => stepEvent(-1),
    "+": () => zoom(0.8),
    "=": () => zoom(0.8),
    "-": () => zoom(1.25),
  };
  addEventListener("keydown", (key) => {
    const action = keys[key.key.toLowerCase()];
    if (!action || key.ctrlKey || key.metaKey || key.altKey) return;
    key.preventDefault();
    action(key);
  });
  addEventListener("resize", render);
  byId("play").onclick = () => play(!state.playing);
  byId("scrubber").oninput = ({ target }) => seek(Number(target.value));
  byId("rate").onclick = () => {
    state.rate = (state.rate + 1) % RATES.length;
    render();
  };
  const timelines = byId("timelines");
  timelines.onpointerdown = (down) => {
    const shown = windowAt(state.t);
    timelines.setPointerCapture(down.pointerId);
    timelines.onpointermove = ({ offsetX }) => seek(timeUnder(timelines, offsetX, shown));
    timelines.onpointermove(down);
  };
  timelines.onlostpointercapture = () => (timelines.onpointermove = null);
}

fillIn();
listen();
const opening = drive.events.find((event) => event.tone === "cut_in") ?? drive.events.find((event) => event.id !== null);
if (opening) choose(opening);
else seek(0);
