// Draws each {% chart %} with Plotly, which is fetched only when a page has one.

const plotlyAddress = document.querySelector("script[data-plotly]").dataset.plotly;
const drawn = new WeakMap(); // Each plot's last figure, as text.
let plotly;

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
const AXIS = {
  automargin: true,
  gridcolor: "var(--line)",
  linecolor: "var(--line-strong)",
  zerolinecolor: "var(--line-strong)",
  zeroline: false,
  exponentformat: "B",
  minexponent: 5,
  separatethousands: true,
  ticklabelstandoff: 4,
  title: { standoff: 10, font: { size: 12 } },
};
const THEME = {
  paper_bgcolor: "var(--surface)",
  plot_bgcolor: "var(--surface)",
  colorway: Array.from({ length: 10 }, (_, index) => `var(--series-${index + 1})`),
  font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "var(--muted)" },
  margin: { l: 8, r: 12, t: 12, b: 8 },
  xaxis: { ...AXIS, showline: true },
  yaxis: AXIS,
  barcornerradius: 2,
  legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", font: { color: "var(--text)" } },
  hovermode: "closest",
  hoverlabel: {
    bgcolor: "var(--surface)",
    bordercolor: "var(--line-strong)",
    font: { color: "var(--text)" },
    namelength: -1,
  },
};

const RETRY_MS = 3000;

// It tries until it succeeds. Meanwhile each empty chart says why it is so.
async function loadPlotly() {
  const say = (words) => document.querySelectorAll(".chart-plot").forEach((plot) => (plot.textContent = words));
  while (!window.Plotly) {
    const script = Object.assign(document.createElement("script"), { src: plotlyAddress });
    await new Promise((end) => document.head.append(Object.assign(script, { onload: end, onerror: end })));
    if (window.Plotly) return say("");
    script.remove();
    say("The chart could not be loaded. Trying again…");
    await new Promise((end) => setTimeout(end, RETRY_MS));
  }
}

// Plotly knows neither the stylesheet's tokens nor color-mix(), so the browser works them out.
const palette = new Map();

function resolve(color) {
  if (!palette.has(color)) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `color-mix(in srgb, ${color}, ${color})`;
    const [red, green, blue, alpha = 1] = getComputedStyle(probe).color.match(/[\d.]+(e-\d+)?/g) ?? [];
    probe.remove();
    palette.set(color, `rgba(${[red, green, blue].map((part) => Math.round(part * 255))},${alpha})`);
  }
  return palette.get(color);
}

function paint(value, key = "") {
  if (typeof value === "string") return /color/.test(key) && value.includes("var(") ? resolve(value) : value;
  if (Array.isArray(value)) return value.map((item) => paint(item, key));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, paint(item, name)]));
}

const resizer = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (!target.isConnected) {
      resizer.unobserve(target);
      Plotly.purge(target);
    } else if (contentRect.width) Plotly.Plots.resize(target);
  }
});

async function draw(chart, force) {
  const plot = chart.querySelector(".chart-plot");
  const source = chart.querySelector("script").textContent;
  await (plotly ??= loadPlotly());
  if (!chart.isConnected || (!force && drawn.get(plot) === source)) return;
  drawn.set(plot, source);
  const { data, layout } = JSON.parse(source);
  // A finger that lands on a chart should scroll the page.
  const dragmode = matchMedia("(hover: none)").matches ? false : "zoom";
  const themed = { uirevision: "kept", dragmode, template: { layout: THEME }, ...layout };
  await Plotly.react(plot, paint(data), paint(themed), CONFIG);
  resizer.observe(plot);
}

const drawAll = (force) => document.querySelectorAll(".chart").forEach((chart) => draw(chart, force));

drawAll();
document.addEventListener("htmx:afterSwap", () => drawAll());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  palette.clear();
  drawAll(true);
});
document.addEventListener("click", ({ target }) => {
  const plot = target.closest(".chart-download")?.closest(".chart").querySelector(".chart-plot");
  if (plot) Plotly.downloadImage(plot, { format: "svg", filename: plot.id, width: null, height: null });
});
