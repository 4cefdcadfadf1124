// Streamlit ignores a button's key while an input has the focus. A slider or a toggle has no use
// for the Answer panel's keys, and nor has a list from which an option was just clicked.
if (!window.dalabKeys) {
  window.dalabKeys = true;
  const asking = () => document.querySelector(".st-key-panel-answer");
  addEventListener("keydown", (event) => {
    if (!asking() || !/^\w$/.test(event.key) || !event.target.matches?.("[type=range], [type=checkbox]")) return;
    event.target.blur();
    document.body.dispatchEvent(new KeyboardEvent("keydown", event));
  });
  addEventListener("pointerup", (event) => {
    if (asking() && event.target.closest("[role=option]")) setTimeout(() => document.activeElement.blur(), 50);
  }, { capture: true });
}

// After a typed number, the next question's box takes the focus.
if (!window.dalabNumbers) {
  window.dalabNumbers = true;
  const BOX = '.st-key-choices [class*="st-key-number-"] input';
  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Enter" || !target.matches?.(BOX)) return;
    const watch = new MutationObserver(() => {
      const next = document.querySelector(BOX);
      if (!next || next === target) return;
      watch.disconnect();
      if ([document.body, target].includes(document.activeElement)) next.focus();
    });
    watch.observe(document.body, { subtree: true, childList: true });
  }, { capture: true });
}
