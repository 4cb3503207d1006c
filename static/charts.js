// Draws each {% chart %} with Plotly, which is fetched only when a page has one.

const plotlyAddress = document.querySelector("script[data-plotly]").dataset.plotly;
const drawn = new WeakMap(); // Each plot's last figure, as text.
let plotly;

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
const TALLEST_LEGEND = 160;
const LEGEND_LINE = 30;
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
  legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", maxheight: TALLEST_LEGEND, font: { color: "var(--text)" } },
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

function resolve(color, scheme) {
  if (!palette.has(color + scheme)) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.colorScheme = scheme;
    probe.style.color = `color-mix(in srgb, ${color}, ${color})`;
    const [red, green, blue, alpha = 1] = getComputedStyle(probe).color.match(/[\d.]+(e-\d+)?/g) ?? [];
    probe.remove();
    palette.set(color + scheme, `rgba(${[red, green, blue].map((part) => Math.round(part * 255))},${alpha})`);
  }
  return palette.get(color + scheme);
}

// With no `scheme`, such as "light", the colours are those that the page has now.
function paint(value, scheme = "", key = "") {
  if (typeof value === "string") return /color/.test(key) && value.includes("var(") ? resolve(value, scheme) : value;
  if (Array.isArray(value)) return value.map((item) => paint(item, scheme, key));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, paint(item, scheme, name)]));
}

const resizer = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (!target.isConnected) {
      resizer.unobserve(target);
      Plotly.purge(target);
    } else if (contentRect.width) Plotly.Plots.resize(target).then(() => makeRoomForLegend(target));
  }
});

// A legend that wraps makes the chart taller, and does not squeeze the plot.
function makeRoomForLegend(plot) {
  const height = plot.querySelector(".legend .bg")?.getAttribute("height") ?? 0;
  plot.style.setProperty("--legend", `${Math.max(0, height - LEGEND_LINE)}px`);
}

async function draw(chart, force) {
  const plot = chart.querySelector(".chart-plot");
  const source = chart.querySelector("script").textContent;
  await (plotly ??= loadPlotly());
  if (!chart.isConnected || (!force && drawn.get(plot) === source)) return;
  drawn.set(plot, source);
  const { data, layout } = JSON.parse(source);
  chart.querySelector("[value=log]").hidden = !takesLogAxis(data, layout);
  // A finger that lands on a chart should scroll the page.
  const dragmode = matchMedia("(hover: none)").matches ? false : "zoom";
  const themed = { uirevision: "kept", dragmode, template: { layout: THEME }, ...layout };
  await Plotly.react(plot, paint(data), paint(themed), CONFIG);
  makeRoomForLegend(plot);
  resizer.observe(plot);
}

const drawAll = (force) => document.querySelectorAll(".chart").forEach((chart) => draw(chart, force));

drawAll();
document.addEventListener("htmx:afterSwap", () => drawAll());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  palette.clear();
  drawAll(true);
});

// One column of a journal is 3.5 inches, at 96 pixels each. Its text is 8 points.
const COLUMN = { width: 336, height: 250, font: 11, legendLine: 20 };

// Only where no point and no bar would be lost or distorted.
function takesLogAxis(data, { yaxis = {} }) {
  const isPlain = ({ type, y, stackgroup }) => type === "scatter" && !stackgroup && y.every((v) => v === null || v > 0);
  return !yaxis.type && !yaxis.range && data.every(isPlain);
}

function downloadForColumn(chart, isLog) {
  const plot = chart.querySelector(".chart-plot");
  const { data, layout } = JSON.parse(chart.querySelector("script").textContent);
  data.forEach((trace, at) => (trace.visible = plot.data[at].visible === "legendonly" ? false : trace.visible));
  const font = { family: "Helvetica, Arial, sans-serif", size: COLUMN.font, color: "black" };
  const axis = { ...AXIS, showline: true, linecolor: "black", ticks: "outside", ticklen: 3, title: { standoff: 6, font } };
  const legend = { ...THEME.legend, font, maxheight: 1000, tracegroupgap: 0 };
  const template = { layout: { ...THEME, font, xaxis: axis, yaxis: axis, legend } };
  const yaxis = { ...layout.yaxis, ...(isLog && { type: "log", minorloglabels: "complete", nticks: 5 }) };
  const names = [...plot.querySelectorAll(".legendtext")].map(({ textContent }) => textContent.length);
  const legendLines = Math.ceil(names.length / (Math.max(...names) > 20 ? 1 : 2));
  const rowsHeight = layout.yaxis?.ticktext ? 22 * layout.yaxis.ticktext.length + 60 : 0;
  const height = Math.max(COLUMN.height, rowsHeight) + COLUMN.legendLine * legendLines;
  const figure = paint({ data, layout: { template, ...layout, yaxis } }, "light");
  Plotly.downloadImage(figure, { format: "svg", filename: plot.id, width: COLUMN.width, height });
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".chart-download button")) return;
  const chart = target.closest(".chart");
  const plot = chart.querySelector(".chart-plot");
  target.closest("details").open = false;
  if (target.value !== "shown") downloadForColumn(chart, target.value === "log");
  else Plotly.downloadImage(plot, { format: "svg", filename: plot.id, width: null, height: null });
});
