// Tells the server when the window is not as wide as it believes, and puts a phone's menu away.
(() => {
  if (window.kmWindow) return;
  window.kmWindow = true;

  const narrow = matchMedia("(max-width: 640px)"); // As in screen.css.
  const app = document.querySelector('[data-testid="stApp"]');

  function tell() {
    if (app.dataset.testScriptState !== "notRunning") return;
    document.querySelector(`.st-key-window-${narrow.matches ? "narrow" : "wide"} button`)?.click();
  }

  narrow.addEventListener("change", tell);
  new MutationObserver(tell).observe(app, { attributeFilter: ["data-test-script-state"] });
  tell();

  addEventListener("click", event => {
    if (!event.target.closest?.('[data-testid="stSidebarNavLink"]')) return;
    setTimeout(() => document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click());
  }, true);
})();
