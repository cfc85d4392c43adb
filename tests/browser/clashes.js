// Texts that share over 2 pixels each way, and names that a line runs through.
root => {
  function measured(text) {
    const range = document.createRange();
    range.selectNodeContents(text);
    const { left, right, top, bottom } = range.getBoundingClientRect();
    const space = 0.2 * parseFloat(getComputedStyle(text).fontSize);
    const indent = text.textContent.match(/^\u00a0*/)[0].length * space;
    const isName = text.dataset.name || text.closest(".trace")?.__data__[0].trace.meta?.groups;
    return { left: left + indent, right, top: top + 1, bottom: bottom - 1, isName, name: text.textContent.trim() };
  }
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  const holds = (box, { x, y }) =>
    x > box.left + 2 && x < box.right - 2 && y > box.top + 2 && y < box.bottom - 2;

  const texts = [...root.querySelectorAll("text")].filter(text => text.textContent.trim()).map(measured);
  const clashes = texts.flatMap((a, place) =>
    texts.slice(0, place).filter(b => overlap(a, b)).map(b => `${a.name} covers ${b.name}`));

  // Asking the browser for points along a path is slow, and plotly's paths are plain corners.
  for (const line of root.querySelectorAll(".scatterlayer .js-line")) {
    const matrix = line.getScreenCTM();
    const grid = line.closest(".subplot")?.querySelector(".gridlayer").getBoundingClientRect();
    let at = [0, 0];
    for (const [, command, numbers] of line.getAttribute("d").matchAll(/([MLHV])([^MLHVZ]*)/g)) {
      const [first, second] = numbers.split(",").map(Number);
      const to = { H: [first, at[1]], V: [at[0], first] }[command] ?? [first, second];
      const steps = command === "M" ? 0 : Math.ceil(Math.hypot(to[0] - at[0], to[1] - at[1]) / 3);
      for (let step = 0; step < steps; step++) {
        const point = new DOMPoint(...at.map((from, axis) => from + (to[axis] - from) * step / steps))
          .matrixTransform(matrix);
        if (grid && point.y > grid.bottom + 12) continue; // Clipped, under a cut axis.
        for (const text of texts) if (text.isName && holds(text, point)) clashes.push(`${text.name} is on a line`);
      }
      at = to;
    }
  }
  for (const rule of root.querySelectorAll(".shapelayer path[style*=dasharray]")) {
    const { left: x, top, bottom } = rule.getBoundingClientRect();
    for (const text of [...root.querySelectorAll(".annotation text")].map(measured)) {
      if (overlap(text, { left: x - 2, right: x + 2, top, bottom })) clashes.push(`${text.name} is on a rule`);
    }
  }
  return { clashes: [...new Set(clashes)], texts: texts.length };
}
