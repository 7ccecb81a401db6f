// Chooses the view from the address, so that links, Back and reloading work.

function makeViews(data) {
  const after = { route: "kernels", report: data.report ?? data.diff.after, sources: data.sources, proveCommand: data.prove_command };
  const before = data.diff && { route: "before", report: data.diff.before, sources: data.sources_before };
  const kernelOf = (side, index) => {
    const kernel = side.report.kernels[Number.parseInt(index, 10)];
    return kernel && kernelView(side, kernel);
  };
  const changes = () => diffView(data.diff, { before, after });
  return [
    data.diff && { route: "changes", title: "Changes", draw: changes },
    { route: "advice", title: data.diff ? "What is left" : "Advice", draw: () => adviceView(after) },
    { route: "kernels", title: "Kernels", draw: (index) => kernelOf(after, index) ?? tableView(after) },
    { route: "arrays", title: "Arrays", draw: () => arraysView(after) },
    { route: "calibration", title: "Calibration", draw: () => calibrationView(after.report, data.curves) },
    data.diff && { route: "before", draw: (index) => kernelOf(before, index) ?? changes() },
  ].filter(Boolean);
}

function show(views) {
  const [route, argument] = location.hash.slice(1).split("/");
  const current = views.find((view) => view.route === route) ?? views[0];
  document.getElementById("tabs").replaceChildren(...views.filter((view) => view.title).map((view) =>
    html("a", { href: `#${view.route}`, "aria-current": view === current ? "page" : null }, view.title)));
  const main = document.getElementById("view");
  main.replaceChildren();
  fill(main, {}, [current.draw(argument)]);
}

function setUpTheme() {
  const root = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (isDark) => { root.dataset.theme = isDark ? "dark" : "light"; };
  setDark(system.matches);
  system.addEventListener("change", () => setDark(system.matches));
  document.getElementById("theme").addEventListener("click", () => setDark(root.dataset.theme !== "dark"));
}

function start() {
  const data = JSON.parse(document.getElementById("data").textContent);
  const views = makeViews(data);
  document.title = `${(data.report ?? data.diff.after).command} – warpgauge`;
  setUpTheme();
  addEventListener("hashchange", () => {
    show(views);
    scrollTo(0, 0);
    document.getElementById("view").focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.id === "search") return;
    event.preventDefault();
    if (!document.getElementById("search")) {
      history.pushState(null, "", "#kernels");
      show(views);
    }
    document.getElementById("search").focus();
  });
  show(views);
}
