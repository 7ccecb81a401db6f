// Which kernels read and write which arrays: a row for each kernel, and a column for each array.

const MOST_ARRAYS = 24, MOST_ARRAY_USERS = 40;

function useMark(uses) {
  const reads = uses.some((use) => use.reads), writes = uses.some((use) => use.writes);
  if (!reads && !writes) return null;
  const [text, title] = reads && writes ? ["RW", "reads and writes"] : reads ? ["R", "reads"] : ["W", "writes"];
  return html("abbr", { class: `use use-${text}`, title }, text);
}

function arraysView(side) {
  const { kernels, arrays, actions } = side.report;
  if (!arrays.length) return [html("h1", {}, "Arrays"), html("p", "muted", "No kernel was traced, so no array is known.")];
  const shown = arrays.slice(0, MOST_ARRAYS);
  const users = new Set(shown.flatMap((array) => array.uses.map((use) => kernels[use.kernel].name)));
  const rows = [...groupBy(kernels.filter((kernel) => users.has(kernel.name)), (kernel) => kernel.name).values()];
  const facts = (array) => {
    const index = actions.findIndex((action) => action.arrays.includes(array.name));
    return [formatBytes(array.bytes), array.record_bytes && `${array.record_bytes} B records`, index >= 0 && `action ${index + 1}`];
  };
  return [
    html("h1", {}, "Arrays"), runFacts(side.report),
    html("div", "card scroll", html("table", "matrix",
      html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Kernel"), shown.map((array) =>
        html("th", { scope: "col" }, html("code", {}, array.name), facts(array).map((fact) => fact && html("div", "muted small", fact)))))),
      html("tbody", {}, rows.slice(0, MOST_ARRAY_USERS).map((classes) => html("tr", {},
        html("th", { scope: "row" }, kernelAnchor(side, classes[0]), " ",
          html("span", "muted small", formatShare(sum(classes, (kernel) => kernel.program_share)))),
        shown.map((array) => html("td", {}, useMark(array.uses.filter((use) => kernels[use.kernel].name === classes[0].name))))))))),
    html("p", "muted small", "R reads and W writes, in each kernel's traced launch.",
      (arrays.length > shown.length || rows.length > MOST_ARRAY_USERS) && " Only the costliest are shown; the JSON report has all."),
  ];
}
