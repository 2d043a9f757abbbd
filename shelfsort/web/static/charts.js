// Draws each figure that shelfsort/web/charts.py has put in the page, in the theme's colours.
"use strict";

const AXIS = {
  automargin: true,
  fixedrange: true,
  gridcolor: "--line",
  zerolinecolor: "--faint",
  ticklabelstandoff: 5,
  title: { standoff: 8, font: { size: 12 } },
};
const DEFAULTS = {
  paper_bgcolor: "--card",
  plot_bgcolor: "--card",
  colorway: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map((n) => `--series-${n}`),
  font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "--muted" },
  margin: { l: 8, r: 16, t: 12, b: 8 },
  hovermode: "x unified",
  hoverlabel: { bgcolor: "--card", bordercolor: "--faint", font: { color: "--text" } },
  showlegend: false,
  legend: { orientation: "h", yanchor: "bottom", y: 1.02, font: { size: 11 } },
  xaxis: { ...AXIS, showgrid: false },
  yaxis: AXIS,
};

function draw(chart) {
  const theme = getComputedStyle(document.documentElement);
  const colour = (key, value) =>
    /^--[a-z0-9-]+$/.test(value) && typeof value === "string" ? theme.getPropertyValue(value) || value : value;
  const { data, layout } = JSON.parse(chart.dataset.figure, colour);
  layout.template = { layout: JSON.parse(JSON.stringify(DEFAULTS), colour) };
  return Plotly.react(chart, data, layout, { displayModeBar: false, responsive: true });
}

const charts = [...document.querySelectorAll("[data-figure]")];
addEventListener("theme", () => charts.forEach(draw));
for (const chart of charts) {
  draw(chart).then(() =>
    chart.on("plotly_treemapclick", ({ points: [tile] }) => {
      if (!tile.customdata) return true;
      location.assign(tile.customdata);
      return false;
    }),
  );
}
