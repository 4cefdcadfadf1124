// Streamlit adds a history entry for each change of the path, and another for the query.
// This keeps one entry for each action of the visitor, so that one press of Back undoes it.
if (!window.dalabHistory) {
  window.dalabHistory = true;
  const push = history.pushState.bind(history);
  let acted = true;
  for (const type of ["pointerdown", "keydown", "click"]) {
    window.addEventListener(type, () => (acted = true), { capture: true });
  }
  history.pushState = (...entry) => {
    // An entry without a query is the menu's, on its way to a page.
    const moves = new URL(entry[2], location).href !== location.href;
    if (acted && location.search && moves) push(...entry);
    else history.replaceState(...entry);
    if (moves) acted = false;
  };

  // After a restart or a long sleep the server knows nothing of this page, and would miss the next
  // action. So a connection that comes back asks for the page again, as Back does.
  new MutationObserver(([{ target }]) => {
    if (target.dataset.testConnectionState === "CONNECTED") dispatchEvent(new PopStateEvent("popstate"));
  }).observe(document.body, { subtree: true, attributeFilter: ["data-test-connection-state"] });
}
