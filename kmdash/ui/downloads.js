// Holds a click on a download until the server has all that was typed before it. See show.download.
(() => {
  if (window.kmDownloading) return;
  window.kmDownloading = true;

  const PATIENCE_MS = 3000;
  const AT_REST = '[data-test-script-state="notRunning"][data-test-connection-state="CONNECTED"]';
  const buttonOf = (name) => document.querySelector(`.${name} button`);
  const waiting = new Set();
  let passingOn = false;

  async function download(name) {
    const counter = () => buttonOf(name.replace("st-key-", "st-key-before-"));
    const count = counter().textContent;
    let pressed = -Infinity;
    while (counter()) {
      const atRest = document.querySelector(AT_REST);
      if (atRest && counter().textContent !== count) {
        passingOn = true;
        buttonOf(name).click();
        passingOn = false;
        return;
      }
      // A later click elsewhere can overtake the press, which is then made again.
      if (atRest && performance.now() - pressed > PATIENCE_MS) {
        pressed = performance.now();
        counter().click();
      }
      await new Promise((resume) => setTimeout(resume, 20));
    }
  }

  addEventListener("click", async (event) => {
    const holder = event.target.closest?.("button")?.closest('[class*="st-key-download-"]');
    if (!holder || passingOn || event.defaultPrevented) return;
    event.stopPropagation();
    const name = [...holder.classList].find((name) => name.startsWith("st-key-download-"));
    if (waiting.has(name)) return;
    waiting.add(name);
    holder.toggleAttribute("data-waiting", true);
    try {
      await download(name);
    } finally {
      waiting.delete(name);
      holder.toggleAttribute("data-waiting", false);
    }
  }, true);
})();
