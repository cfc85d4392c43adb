// Steps through a presentation in the browser, so that no key waits for the server or is lost.
(() => {
  if (window.kmPresenting) return;
  window.kmPresenting = true;

  const MOVES = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1,
    Home: -Infinity, End: Infinity };
  const style = document.head.appendChild(document.createElement("style"));
  const steps = () => document.querySelector(".km-steps");
  let step = 1;

  function go(to) {
    step = Math.max(1, Math.min(to, Number(steps()?.dataset.count ?? 1)));
    style.textContent = `body .st-key-step-${step} { visibility: visible; }
      .km-steps output::before { content: "${step} of "; }`;
  }

  function leave() {
    document.querySelector(".st-key-leave button").click();
  }

  addEventListener("keydown", (event) => {
    if (!steps() || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") leave();
    if (!(event.key in MOVES)) return;
    event.preventDefault();
    go(step + MOVES[event.key]);
  });
  addEventListener("click", (event) => {
    const by = event.target.closest?.(".km-steps button")?.dataset.by;
    if (by) go(step + Number(by));
    else if (!steps() && step > 1) go(1); // The next presentation begins with a click.
  }, true);
  go(1);
})();
