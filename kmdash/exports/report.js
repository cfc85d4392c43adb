(() => {
  const PRINTED_WIDTH = 960; // That of `main` in report.css.
  const NARROWEST = 640;
  const charts = [...document.querySelectorAll(".chart")];
  const fitting = chart => Math.max(NARROWEST, chart.clientWidth);
  const resize = width => charts.forEach(chart => Plotly.relayout(chart, { width: width(chart) }));

  for (const chart of charts) {
    const { data, layout, config } = JSON.parse(chart.dataset.figure);
    const font = { ...layout.font, color: getComputedStyle(chart).color };
    // On screen, a drag across a long curve asks the server for finer steps. Here it zooms.
    const dragmode = layout.dragmode === "select" ? "zoom" : layout.dragmode;
    Plotly.newPlot(chart, data, { ...layout, font, dragmode, width: fitting(chart) }, config);
  }
  addEventListener("resize", () => resize(fitting));
  addEventListener("afterprint", () => resize(fitting));
  addEventListener("beforeprint", () => resize(() => PRINTED_WIDTH));
})();
