// A Plotly chart that is updated in place, and follows the theme. Streamlit's own is rebuilt for
// each new figure, and starting WebGL again takes several times as long as drawing.
const INK = "#000037"; // stands for the theme's text colour
const CLEAR = "rgba(0,0,0,0)";
const GRID = "rgba(138,144,153,0.2)";

window.dalabPlotly ??= new Promise((loaded, failed) => {
  const script = document.createElement("script");
  script.src = location.pathname.replace(/\/?$/, "/dalab-plotly.js");
  script.onload = () => loaded(window.Plotly);
  script.onerror = () => failed((window.dalabPlotly = undefined));
  document.head.append(script);
});

function configOf(frame, Plotly, lasso) {
  const click = () => (document.fullscreenElement ? document.exitFullscreen() : frame.requestFullscreen());
  const fullscreen = { name: "Fullscreen", icon: Plotly.Icons.autoscale, click };
  const tools = ["toImage", "zoom2d", "resetScale2d", ...(lasso ? ["lasso2d"] : []), fullscreen];
  return { displaylogo: false, toImageButtonOptions: frame.data.saving, modeBarButtons: [tools] };
}

function templateOf(style) {
  const axis = { gridcolor: GRID, zerolinecolor: GRID, title: { font: { size: 13 } } };
  const paper = style.getPropertyValue("--st-background-color");
  const layout = {
    font: { family: style.fontFamily },
    paper_bgcolor: paper,
    plot_bgcolor: CLEAR,
    modebar: { bgcolor: CLEAR, color: "#8a9099", activecolor: style.color },
    title: { font: { weight: 600 }, xanchor: "left", pad: { l: 4 } },
    legend: { bgcolor: CLEAR },
    xaxis: { ...axis, showgrid: false, zeroline: false },
    yaxis: axis,
  };
  return { layout };
}

// Plotly draws the replay's buttons as shapes, which a keyboard cannot reach by itself.
function makeButtonsReachable(chart) {
  for (const button of chart.querySelectorAll(".updatemenu-button:not([tabindex])")) {
    button.setAttribute("tabindex", 0);
    button.setAttribute("role", "button");
    button.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      button.dispatchEvent(new MouseEvent("click"));
    });
  }
}

function listen(frame, chart) {
  function pick(points) {
    if (!frame.data.picks) return;
    frame.drawn = null; // Plotly has changed the marks' looks itself, so the answer is drawn anew
    frame.send("picked", points.map((point) => point.customdata).filter((mark) => mark != null));
  }
  chart.on("plotly_selected", (event) => event?.selections?.length && pick(event.points));
  chart.on("plotly_click", (event) => event.event.detail < 2 && pick(event.points));
  chart.on("plotly_doubleclick", () => pick([]));
  chart.on("plotly_deselect", () => pick([]));
  chart.on("plotly_afterplot", () => makeButtonsReachable(chart));
  makeButtonsReachable(chart);
}

async function draw(frame) {
  const Plotly = await window.dalabPlotly;
  const chart = frame.firstElementChild;
  const style = getComputedStyle(frame);
  const configured = JSON.stringify(frame.data.saving);
  const state = [frame.data.figure, frame.clientWidth, frame.clientHeight, style.color, configured].join();
  if (state === frame.drawn || !frame.clientWidth) return;
  frame.drawn = state;

  const { data, layout, frames } = JSON.parse(frame.data.figure.replaceAll(INK, style.color));
  Object.assign(layout, { width: frame.clientWidth, height: frame.clientHeight, template: templateOf(style) });
  // The zoom stays while the figure's `uirevision` does. What is selected is the server's to say.
  layout.selectionrevision = frame.revision = (frame.revision ?? 0) + 1;
  // Plotly starts afresh whenever it is given a config.
  const config = configured === frame.configured ? undefined : configOf(frame, Plotly, layout.dragmode === "lasso");
  frame.configured = configured;
  const isNew = !chart.on;
  await Plotly.react(chart, { data, layout, config, frames: frames?.length ? frames : undefined });
  if (isNew) listen(frame, chart);
}

// One drawing at a time, since Plotly's are not atomic.
function redraw(frame) {
  frame.setAttribute("aria-busy", true);
  const turn = (frame.turn = Promise.allSettled([frame.turn]).then(() => draw(frame)));
  turn.finally(() => frame.turn === turn && frame.removeAttribute("aria-busy"));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".chart");
  if (!frame.data) {
    frame.resizes = new ResizeObserver(() => redraw(frame));
    frame.resizes.observe(frame);
    // The text's colour changes with the theme.
    frame.addEventListener("transitionend", (event) => event.target === frame && redraw(frame));
  }
  if (frame.data?.figure !== data.figure) frame.style.height = `${JSON.parse(data.figure).layout.height}px`;
  Object.assign(frame, { data, send: setTriggerValue });
  frame.setAttribute("aria-label", data.name);
  redraw(frame);
  return () =>
    setTimeout(async () => {
      if (frame.isConnected) return;
      frame.resizes.disconnect();
      await Promise.allSettled([frame.turn]);
      window.Plotly?.purge(frame.firstElementChild);
    });
}
