"use strict";

// "/" goes to the search box, as it does elsewhere.
document.addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (event.key === "/" && box instanceof HTMLElement && !document.activeElement?.matches("input, textarea, select")) {
    event.preventDefault();
    box.focus();
  }
});

// A button with data-copy puts that text on the clipboard.
document.addEventListener("click", async (event) => {
  const button = event.target instanceof Element ? event.target.closest("[data-copy]") : null;
  if (!(button instanceof HTMLElement)) return;
  const label = button.textContent;
  try {
    await navigator.clipboard.writeText(button.dataset.copy ?? "");
    button.textContent = "Copied";
  } catch {
    button.textContent = "Not copied";
  }
  setTimeout(() => (button.textContent = label), 1200);
});
