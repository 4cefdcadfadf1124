// Plotly draws the replay's buttons as shapes, which a keyboard cannot reach by itself.
if (!window.dalabKeys) {
  window.dalabKeys = new MutationObserver(() => {
    for (const button of document.querySelectorAll(".updatemenu-button:not([tabindex])")) {
      button.setAttribute("tabindex", 0);
      button.setAttribute("role", "button");
      button.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        button.dispatchEvent(new MouseEvent("click"));
      });
    }
  });
  window.dalabKeys.observe(document.body, { childList: true, subtree: true });
}
