// The stage: it plays the rounds, follows a slider while that is held, and takes a drawing.
const ROUND_MS = 650;
const MARK_GAP = 0.14; // between the marks of one stroke

// The sliders that stand elsewhere than the server last saw them, each with its stop.
function moved(stage) {
  return Object.entries(stage.data.sliders).flatMap(([name, { value, low, step }]) => {
    const now = document.querySelector(`[class*="st-key-shift-${name}-"] input`)?.valueAsNumber ?? value;
    return Math.abs(now - value) > 0.51 * step ? [[name, Math.round((now - low) / step)]] : [];
  });
}

function render(stage) {
  const { data, round, rounds } = stage, held = moved(stage), stale = held.length || stage.marks.length;
  const preview = held.length === 1 && data.previews[held[0][0]][held[0][1]];
  const scene = {
    bounds: data.bounds, numbers: data.numbers, look: data.look, ink: getComputedStyle(stage).color,
    sources: stage.sources.with(0, [...stage.sources[0], ...stage.marks]),
    target: preview ? cloud(preview, data.previewUnit, Int8Array) : stage.target,
  };
  const explained = stage.querySelector("[type=checkbox]").checked && !stale;
  stage.querySelectorAll("figure").forEach((figure, i) => {
    const panel = data.panels[i], shown = panel?.rounds[Math.min(round, panel.rounds.length) - 1];
    const texts = {
      title: panel?.title ?? "", words: (explained && panel?.words) || "",
      accuracy: !shown ? "" : stale ? "…" : shown.accuracy,
      errors: shown && !stale ? shown.errors : "",
    };
    for (const [name, text] of Object.entries(texts)) figure.querySelector(`.${name}`).textContent = text;
    const canvas = figure.querySelector("canvas"), { links, weights } = (explained && shown) || {};
    canvas.setAttribute("aria-label", panel ? `${panel.title}: ${data.numbers ? "fitted curve" : "decision regions"} and points` : "Points");
    const { labels, values } = (!stale && shown) || {};
    paint(canvas, { ...scene, regions: shown?.image, curve: shown?.curve, labels, values, links, weights });
  });
  stage.querySelector(".round").textContent = rounds ? `Round ${round} of ${rounds}` : "";
  stage.querySelector("[data-act=play]").textContent = stage.timer ? "Pause" : "Play";
  for (const button of stage.querySelectorAll(".player button")) button.disabled = rounds < 2;
  stage.held = `${held}`;
}

function pause(stage) {
  stage.timer = clearInterval(stage.timer);
}

const ACTIONS = {
  play(stage) {
    if (stage.timer) return pause(stage);
    if (stage.round === stage.rounds) stage.round = 1;
    stage.timer = setInterval(() => {
      if (++stage.round === stage.rounds) pause(stage);
      render(stage);
    }, ROUND_MS);
  },
  back(stage) {
    pause(stage);
    stage.round = Math.max(1, stage.round - 1);
  },
  step(stage) {
    pause(stage);
    stage.round = (stage.round % stage.rounds) + 1;
  },
  undo: (stage) => stage.send("undo", stage.strokes.pop() ?? 1), // after a reload, mark by mark
  clear: (stage) => stage.send("clear", Date.now()),
};

function takeStrokes(stage, canvas) {
  let stroke = null;
  function mark(event) {
    const [left, right, bottom, top] = stage.data.bounds, last = stroke.places.at(-1);
    const across = event.offsetX / canvas.clientWidth, down = event.offsetY / canvas.clientHeight;
    const x = left + across * (right - left), y = top - down * (top - bottom);
    if (Math.min(across, down) < 0 || Math.max(across, down) > 1) return;
    if ((last && Math.hypot(x - last[0], y - last[1]) < MARK_GAP) || stage.marks.length >= stage.data.pen.room) return;
    stroke.places.push([x, y]);
    stage.marks.push([x, y, stroke.label]);
    render(stage);
  }
  canvas.onpointerdown = (event) => {
    if (!stage.data.pen) return;
    canvas.setPointerCapture(event.pointerId);
    stroke = stage.stroke = { label: +stage.querySelector(".swatches :checked").value, places: [] };
    mark(event);
  };
  canvas.onpointermove = (event) => stroke && mark(event);
  canvas.onlostpointercapture = () => {
    if (stroke?.places.length) stage.send("stroke", stroke), stage.strokes.push(stroke.places.length);
    stroke = stage.stroke = null;
  };
}

function showPens(stage) {
  const { pen, look, panels } = stage.data, swatches = stage.querySelector(".swatches");
  stage.classList.toggle("drawing", !!pen);
  if (!pen) return;
  for (let i = swatches.children.length; i < pen.classes; i++) {
    const input = `<input type="radio" name="pen" value="${i}" ${i ? "" : "checked"}>`;
    swatches.insertAdjacentHTML("beforeend", `<label style="--pen: ${look.classes[i]}">${input} Class ${i}</label>`);
  }
  const hint = panels.length ? "Click or drag in a panel to add points." : "Click or drag in a panel. Draw two classes or more.";
  stage.querySelector(".hint").textContent = pen.room ? hint : "The drawing is full. Clear it to start again.";
}

function build(stage) {
  stage.strokes = []; // the number of marks in each
  for (let i = 0; i < 3; i++) stage.querySelector(".panels").append(stage.querySelector("template").content.cloneNode(true));
  for (const canvas of stage.querySelectorAll("canvas")) takeStrokes(stage, canvas);
  const redraw = () => stage.data && render(stage);
  stage.onclick = ({ target }) => (ACTIONS[target.dataset.act]?.(stage), redraw());
  stage.querySelector("[type=checkbox]").onchange = ({ target }) => stage.send("explains", target.checked ? "on" : "off");
  stage.ontransitionend = redraw; // the text's colour changes with the theme
  stage.observers = [new ResizeObserver(redraw), new MutationObserver(() => stage.data && `${moved(stage)}` !== stage.held && redraw())];
  stage.observers[0].observe(stage);
  stage.observers[1].observe(document.querySelector(".st-key-shifts"), { subtree: true, attributes: true, childList: true });
}

// Everything is swapped at once, when the regions' pictures are ready.
async function take(stage, data) {
  const turn = (stage.turn = {}), shown = data.panels.flatMap((panel) => panel.rounds).filter((each) => each.regions);
  stage.setAttribute("aria-busy", true);
  await Promise.all(shown.map((each) => (each.image = Object.assign(new Image(), { src: each.regions })).decode()));
  if (turn !== stage.turn) return;
  const rounds = Math.max(0, ...data.panels.map((panel) => panel.rounds.length));
  if (data.version !== stage.data?.version) pause(stage), (stage.round = rounds);
  const marks = stage.stroke?.places.map((place) => [...place, stage.stroke.label]) ?? [];
  Object.assign(stage, { data, rounds, marks, sources: data.sources.map((each) => cloud(each)), target: cloud(data.target) });
  if (data.explains !== stage.explains) stage.querySelector("[type=checkbox]").checked = stage.explains = data.explains;
  stage.classList.toggle("two-sources", data.sources.length > 1);
  stage.classList.toggle("numbers", data.numbers);
  showPens(stage);
  render(stage);
  stage.removeAttribute("aria-busy");
}

export default function ({ data, parentElement, setTriggerValue }) {
  const stage = parentElement.querySelector(".stage");
  if (!stage.observers) build(stage);
  stage.send = setTriggerValue;
  take(stage, structuredClone(data));
  return () =>
    setTimeout(() => {
      if (stage.isConnected) return;
      pause(stage);
      for (const observer of stage.observers) observer.disconnect();
    });
}
