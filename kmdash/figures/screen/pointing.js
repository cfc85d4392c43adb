// Pointing at a line or its name brings it forward, and a click on the name keeps it there.
// Only attributes change, so nothing is drawn again. A trace's `meta` names its group, and that of
// a trace of texts lists the group of each.
(() => {
  if (window.kmPointing) return;
  window.kmPointing = true;

  const REACH = 8; // Pixels from a line.
  const style = document.createElement("style");
  style.textContent = `
    [data-km="back"] { opacity: 0.14 !important; }
    .textpoint[data-km="back"] { opacity: 0.4 !important; }
    [data-km="forward"] { opacity: 1 !important; }
    [data-km="forward tail"] { opacity: 0.55 !important; }
    [data-km^="forward"] .js-line { stroke-width: 3px !important; }
    .km-on-name .hoverlayer { display: none; }
    .km-on-name, .km-on-name * { cursor: pointer !important; }`;
  document.head.append(style);

  const traces = chart =>
    [...chart.querySelectorAll(".scatterlayer .trace")]
      .map(node => ({ node, points: node.__data__, trace: node.__data__[0].trace }))
      .filter(({ trace }) => trace.meta);
  const lines = chart => traces(chart).filter(({ trace }) => trace.meta.group !== undefined);

  function names(chart) {
    const groups = new Set(lines(chart).map(({ trace }) => trace.meta.group));
    return traces(chart)
      .filter(({ trace }) => trace.meta.groups)
      .flatMap(({ node, trace }) =>
        [...node.querySelectorAll(".textpoint")]
          .map(text => ({ node: text, group: trace.meta.groups[text.__data__.i] })))
      .filter(({ group }) => groups.has(group));
  }

  function nameAt(chart, { clientX: x, clientY: y }) {
    return names(chart).find(({ node }) => {
      const box = node.getBoundingClientRect();
      return x >= box.left && box.right >= x && y >= box.top && box.bottom >= y;
    })?.group;
  }

  function toSegment(x, y, [x0, y0], [x1, y1]) {
    const [dx, dy] = [x1 - x0, y1 - y0];
    const along = Math.max(0, Math.min(1, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1)));
    return Math.hypot(x - x0 - along * dx, y - y0 - along * dy);
  }

  // Plotly's own hover finds the nearest point, which along a long step is often another line's.
  function lineAt(chart, event) {
    const named = new Set(names(chart).map(({ group }) => group));
    let [nearest, group] = [REACH, undefined];
    for (const { node, points, trace } of lines(chart)) {
      if (!named.has(trace.meta.group) || !trace.mode.includes("lines")) continue;
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(node.getScreenCTM().inverse());
      const [across, up] = [trace.xaxis, trace.yaxis].map(id => chart._fullLayout[id.replace(/^./, "$&axis")]);
      const corners = points.map(point => [across.c2p(point.x), up.c2p(point.y)]);
      corners.slice(1).forEach((to, place) => {
        const from = corners[place];
        const bend = trace.line.shape === "hv" ? [to[0], from[1]] : from;
        const distance = Math.min(toSegment(x, y, from, bend), toSegment(x, y, bend, to));
        if (nearest > distance) [nearest, group] = [distance, trace.meta.group];
      });
    }
    return group;
  }

  function paint(chart) {
    const { kept, pointed } = chart.kmForward;
    const all = lines(chart);
    const forward = new Set(
      all.map(({ trace }) => trace.meta.group).filter(group => group === pointed || kept.has(group)));
    for (const node of chart.querySelectorAll("[data-km]")) delete node.dataset.km;
    if (!forward.size || new Set(names(chart).map(({ group }) => group)).size === 1) return;
    for (const { node, trace } of all) {
      if (!forward.has(trace.meta.group)) node.dataset.km = "back";
      else if (trace.meta.forward) node.dataset.km = trace.meta.forward;
    }
    for (const { node, group } of names(chart)) node.dataset.km = forward.has(group) ? "forward" : "back";
  }

  function point(chart, group) {
    if (!chart.kmForward) {
      chart.kmForward = { kept: new Set() };
      chart.on("plotly_afterplot", () => paint(chart));
    }
    if (chart.kmForward.pointed === group) return;
    chart.kmForward.pointed = group;
    paint(chart);
  }

  let current = null;
  addEventListener("pointermove", event => {
    const chart = event.target.closest?.(".js-plotly-plot");
    if (current && current !== chart) point(current, undefined);
    current = chart?.on ? chart : null;
    if (!current) return;
    const name = nameAt(chart, event);
    chart.classList.toggle("km-on-name", name !== undefined);
    point(chart, name ?? lineAt(chart, event));
  }, true);

  addEventListener("pointerdown", event => {
    const chart = event.target.closest?.(".js-plotly-plot");
    const name = chart?.on && event.button === 0 ? nameAt(chart, event) : undefined;
    if (name === undefined) return;
    point(chart, undefined);
    const { kept } = chart.kmForward;
    if (!kept.delete(name)) kept.add(name);
    paint(chart);
  }, true);
})();
