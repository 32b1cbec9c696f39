// Keys and drawers of the moderation pages. An element with data-key answers to that key.
(() => {
  const FIELDS = "input:not([type=checkbox]), textarea, select";
  let submitted = false;

  function setOpen(button, open) {
    const drawer = document.getElementById(button.getAttribute("aria-controls"));
    drawer.hidden = !open;
    button.setAttribute("aria-expanded", String(open));
    if (open) drawer.querySelector("textarea")?.focus();
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".moderation button[aria-controls]");
    if (button) setOpen(button, button.getAttribute("aria-expanded") !== "true");
  });

  // A second key before the next item has loaded would race the operator's own first decision.
  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || !event.target.matches(".moderation form[method=post]")) return;
    if (submitted) event.preventDefault();
    submitted = true;
  });
  window.addEventListener("pageshow", () => (submitted = false));

  document.addEventListener("keydown", (event) => {
    if (event.repeat || event.isComposing || event.altKey) return;
    const opener = document.querySelector(".moderation button[aria-controls][aria-expanded=true]");
    if (event.ctrlKey || event.metaKey) {
      if (event.key === "Enter") document.querySelector(".drawer:not([hidden]) [data-save]")?.click();
    } else if (event.key === "Escape") {
      if (opener && event.target.name !== "comment") setOpen(opener, false);
      event.target.blur();
    } else if (!opener && !event.target.matches(FIELDS)) {
      const target = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
      if (!target) return;
      event.preventDefault();
      target.matches(FIELDS) ? target.focus() : target.click();
    }
  });
})();
