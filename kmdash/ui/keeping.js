// Follows whether the work is kept: in the status line, in the address and on leaving the page.
// When the server has ended the session, it loads the page again, which brings the work back.
(() => {
  if (window.kmKeeping) return;
  window.kmKeeping = true;

  const PAUSE_MS = 250;
  const root = document.documentElement;
  const app = () => document.querySelector('[data-testid="stApp"]').dataset;
  const connected = () => app().testConnectionState === "CONNECTED";
  const running = () => app().testScriptState !== "notRunning";
  let session = null;
  let latest = {};
  let outdated = true;
  let asking = false;
  let placeWhenCut = null; // A new session knows no better, and may go to another page.
  let changes = 0;
  let wake = () => {};

  function display() {
    // A run may bring a change that the last answer knows nothing of.
    const unsure = outdated || running();
    root.dataset.keeping = latest.status === "kept" && unsure ? "keeping" : (latest.status ?? "");
    root.toggleAttribute("data-at-risk", Boolean(latest.atRisk));
    // Streamlit empties the query on each page switch.
    if (latest.address && location.search !== `?${latest.address}`) {
      history.replaceState(history.state, "", `?${latest.address}${location.hash}`);
    }
  }

  async function ask() {
    session ??= document.querySelector("#km-session")?.dataset.id;
    if (!session) return false;
    const wasRunning = running();
    const response = await fetch("keeping-status", { headers: { "X-Session": session } });
    const answer = await response.json();
    if (answer.ended) {
      latest = {};
      history.replaceState(history.state, "", placeWhenCut ?? location.href);
      location.reload();
      return new Promise(() => {});
    }
    latest = answer;
    if (answer.connected) placeWhenCut = null;
    if (wasRunning || running() || !answer.connected) return false;
    if (answer.hasNews) document.querySelector(".st-key-run-again button").click();
    return !answer.isWriting;
  }

  async function askUntilSettled() {
    asking = true;
    while (outdated && connected()) {
      const seen = changes;
      const settled = await ask().catch(() => false);
      outdated = !settled || seen !== changes;
      display();
      if (!settled) await new Promise((resume) => setTimeout((wake = resume), PAUSE_MS));
    }
    asking = false;
  }

  function refresh() {
    changes++;
    if (!connected()) return void (placeWhenCut ??= location.href);
    outdated = true;
    display();
    if (asking) wake();
    else askUntilSettled();
  }

  // A download's button is disabled while its file is made, and saving can end the risk.
  const attributeFilter = ["data-test-script-state", "data-test-connection-state", "disabled"];
  new MutationObserver(refresh).observe(root, { attributeFilter, subtree: true });
  addEventListener("focus", refresh);
  refresh();

  addEventListener("beforeunload", (event) => {
    if (latest.atRisk || (latest.status === "unkept" && outdated)) event.preventDefault();
  });
})();
