// The table of kernels, which sorts and searches.

// Kept while other views are open, so that going back finds the table as it was left.
const tableState = { column: 3, isDescending: true, search: "" };

function findingChips(kernel) {
  const kinds = groupBy(kernel.findings, (finding) => `${finding.verdict} ${finding.pattern}`);
  const chips = [...kinds.values()].map(([finding]) => [findingChip(finding), " "]);
  return [chips, kernel.coverage !== "traced" && html("span", "muted", `only ${kernel.coverage}`)];
}

// Each column has a title, a value to sort by, and a way to show that value.
function tableColumns(side) {
  const product = (extents) => extents.reduce((a, b) => a * b);
  const number = (title, value, show) => ({ title, value, show, style: "numeric" });
  return [
    { title: "Kernel", value: (k) => k.label, show: (_, k) => kernelAnchor(side, k) },
    number("Grid", (k) => product(k.grid), (_, k) => formatShape(k.grid)),
    number("Block", (k) => product(k.block), (_, k) => formatShape(k.block)),
    number("Share", (k) => k.program_share, (share) => formatShare(share)),
    number("Launches", (k) => k.launches, (count) => count.toLocaleString("en")),
    number("Measured", (k) => k.measured_us, formatTime),
    number("Predicted", (k) => k.predicted_us, formatTime),
    number("Error", (k) => modelError(side.report, k), formatChange),
    number("Curable", (k) => k.saved_share, (share) => formatShare(share)),
    number("Best trial", (k) => k.proven_us, formatTime),
    { title: "Bound", value: (k) => k.bound, show: resourceTitle },
    { title: "Findings", value: (k) => k.findings[0]?.pattern, show: (_, k) => findingChips(k) },
  ];
}

function searchText(kernel) {
  return [kernel.name, kernel.label, kernel.bound, kernel.coverage, kernel.findings.map((finding) =>
    [finding.pattern, finding.verdict, finding.locations.map((place) => place.file)]),
  ].flat(Infinity).join(" ").toLowerCase();
}

// Unknown values come last in either direction.
function compareValues(a, b) {
  if (a == null || b == null) return (a == null) - (b == null);
  const order = typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
  return tableState.isDescending ? -order : order;
}

function chosenRows(rows) {
  const words = tableState.search.toLowerCase().split(/\s+/);
  return rows.filter((row) => words.every((word) => row.text.includes(word)))
    .sort((a, b) => compareValues(a.values[tableState.column], b.values[tableState.column]));
}

function tableRow(columns, kernel) {
  const values = columns.map((column) => column.value(kernel));
  const cells = columns.map((column, i) => html("td", column.style ?? "", column.show(values[i], kernel)));
  return { values, text: searchText(kernel), element: html("tr", {}, cells) };
}

function tableView(side) {
  const columns = tableColumns(side);
  const rows = side.report.kernels.map((kernel) => tableRow(columns, kernel));
  const body = html("tbody"), status = html("span", { class: "muted", role: "status" });
  const sortBy = (index) => {
    tableState.isDescending = index === tableState.column ? !tableState.isDescending : !!columns[index].style;
    tableState.column = index;
    refresh();
  };
  const heads = columns.map((column, index) => html("th", { class: column.style, scope: "col" },
    html("button", { type: "button", onclick: () => sortBy(index) }, column.title)));
  function refresh() {
    const chosen = chosenRows(rows);
    body.replaceChildren();
    fill(body, {}, chosen.map((row) => row.element));
    status.textContent = `${chosen.length} of ${counted(rows.length, "kernel")}`;
    for (const head of heads) head.removeAttribute("aria-sort");
    heads[tableState.column].setAttribute("aria-sort", tableState.isDescending ? "descending" : "ascending");
  }
  refresh();
  const search = html("input", {
    id: "search", type: "search", value: tableState.search, "aria-label": "Search kernels",
    placeholder: "Search names, files, patterns and verdicts (press /)",
    oninput: () => { tableState.search = search.value; refresh(); },
  });
  return [
    html("h1", {}, "Kernels"), runFacts(side.report), caveats(side.report),
    html("div", "toolbar", search, status),
    html("div", "card scroll", html("table", {}, html("thead", {}, html("tr", {}, heads)), body)),
    html("p", "muted small", "Times are per launch. Curable is the share of a kernel's own time that its fixes would save."),
  ];
}
