// The first page of events asks whether any have arrived, and if so takes the server's new list.
(() => {
  const pollMilliseconds = 3000;
  const toggle = document.getElementById("live-toggle");
  const status = document.getElementById("live-status");
  const list = document.getElementById("event-list");
  if (!toggle || !status || !list) return;
  let paused = false;

  /** @param {Record<string, string>} params */
  const load = async (params) => {
    const url = new URL(location.href);
    for (const [name, value] of Object.entries(params)) url.searchParams.set(name, value);
    const response = await fetch(url);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(list.id);
    if (!fresh) throw new Error(`status ${response.status}`);
    return fresh;
  };

  // Rows must not move under someone who is selecting text or tabbing through them.
  const inUse = () => list.contains(document.activeElement) || getSelection()?.type === "Range";

  const refresh = async () => {
    const seen = list.dataset.lastSeq ?? "0";
    let fresh = await load({ after: seen, limit: "1" });
    if (fresh.querySelector("tr[data-seq]")) {
      fresh = await load({});
      if (paused || inUse()) return;
      for (const row of fresh.querySelectorAll("tr")) row.classList.toggle("arrived", Number(row.dataset.seq) > Number(seen));
      list.replaceChildren(...fresh.childNodes);
    }
    list.dataset.lastSeq = fresh.dataset.lastSeq;
  };

  /** @param {string} state */
  const show = (state) => {
    const text = paused ? "Paused" : state;
    if (status.textContent !== text) status.textContent = text;
  };

  const poll = async () => {
    try {
      if (!paused && !document.hidden && !inUse()) await refresh();
      show(inUse() ? "Held while you use the list" : "Live");
    } catch {
      show("Cannot reach the console; trying again");
    }
    setTimeout(poll, pollMilliseconds);
  };

  toggle.addEventListener("click", () => {
    paused = !paused;
    toggle.textContent = paused ? "Resume" : "Pause";
    show("Live");
  });
  toggle.hidden = false;
  show("Live");
  setTimeout(poll, pollMilliseconds);
})();
