// Sorts a table by the heading that is clicked: numbers by size, and cells without one last.
(() => {
  if (window.kmSorting) return;
  window.kmSorting = true;

  const collator = new Intl.Collator(undefined, { numeric: true });

  addEventListener("click", (event) => {
    const heading = event.target.closest?.(".km-sortable thead th");
    if (!heading) return;
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";

    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].map((row) => {
      const text = row.cells[heading.cellIndex].textContent;
      // The first column holds names, which may begin with a number.
      const number = heading.cellIndex ? parseFloat(text.replace(/^\D+|,/g, "")) : NaN;
      return { row, text, number };
    });
    rows.sort(
      (a, b) =>
        isNaN(a.number) - isNaN(b.number) ||
        sign * (isNaN(a.number) ? collator.compare(a.text, b.text) : a.number - b.number),
    );
    body.append(...rows.map(({ row }) => row));
  });
})();
