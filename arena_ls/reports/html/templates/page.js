// The page reads in full without this script, which adds only conveniences.
(() => {
  const root = document.documentElement;

  const theme = document.getElementById("theme");
  if (theme) {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
    const label = () => (theme.textContent = isDark() ? "Light" : "Dark");
    theme.hidden = false;
    theme.addEventListener("click", () => {
      root.dataset.theme = isDark() ? "light" : "dark";
      label();
    });
    system.addEventListener("change", label);
    label();
  }

  // A link may lead into something folded, and the keyboard should follow it there.
  const reveal = (hash) => {
    const target = document.getElementById(hash.slice(1));
    if (!target) return;
    for (let around = target; around; around = around.parentElement) {
      if (around instanceof HTMLDetailsElement) around.open = true;
    }
    target.scrollIntoView();
    const handle = target.closest("details")?.querySelector("summary");
    if (handle) setTimeout(() => handle.focus({ preventScroll: true }));
  };
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (link) reveal(link.getAttribute("href"));
  });
  reveal(location.hash);

  // Paper cannot be unfolded, and caveats must reach it too.
  addEventListener("beforeprint", () => {
    for (const folded of document.querySelectorAll("#verdict details, .task, .failure")) {
      folded.open = true;
    }
  });
})();
