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
