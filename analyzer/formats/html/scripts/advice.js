// The opening view: where the time went, what to do first, what to leave, and what was not seen.

const VERDICT_HEADINGS = {
  fix: ["Findings to fix", "Kernel by kernel, so these savings do not add up."],
  inherent: ["Costly, with no mechanical cure"],
  unknown: ["Not priced", "These may or may not matter."],
  harmless: ["Leave alone", "Not ideal, but the cure would save little."],
};

const GAPS = [
  ["Only timed, so nothing is known of the accesses", (kernel) => kernel.coverage === "timed"],
  ["Counted but not traced, so no cure is priced", (kernel) => kernel.coverage === "counted"],
  ["Some accesses were not seen", (kernel) => kernel.coverage !== "timed" && kernel.has_unseen_accesses],
  ["Not modelled in full, so no cure is priced",
    (kernel) => kernel.coverage === "traced" && (kernel.predicted_us == null || kernel.unmodelled != null)],
  ["The model is over 40% off, so only trials can price a cure", (kernel) => kernel.is_mispredicted && kernel.unmodelled == null],
];

function adviceTitle(report) {
  const fixes = report.agenda.filter((task) => task.verdict === "fix");
  const unpriced = report.agenda.filter((task) => task.verdict === "unknown").length;
  const headline = report.actions.filter((action) => action.headline).length;
  if (headline) {
    return [`${counted(headline, "action")} would save `,
      html("span", "good", formatShare(report.program.saved_us / runTime(report))), ` of ${runName(report)}`];
  }
  const bound = report.actions.find((action) => action.evidence === "bound");
  if (bound) return `No action is known to save 1% of ${runName(report)}, but one may save up to ${formatShare(bound.saved_run_share)}`;
  if (fixes.length || report.actions.length) return `No action is known to save 1% of ${runName(report)}`;
  if (unpriced) return `The findings in ${counted(unpriced, "kernel")} could not be priced`;
  if (report.kernels.every((kernel) => kernel.coverage === "timed")) return "No access was seen";
  const hasGaps = !report.complete || GAPS.some(([, applies]) => report.kernels.some(applies));
  return hasGaps ? "Nothing to fix in what was seen" : "Nothing to fix";
}

function runFacts(report) {
  const launches = sum(report.kernels, (kernel) => kernel.launches);
  return html("p", "muted", html("code", {}, report.command), " · ", [
    `${formatTime(report.total_us)} on ${report.device?.name ?? "an unknown GPU"}`,
    counted(report.kernels.length, "kernel"), counted(launches, "launch", "launches"),
    `${formatShare(report.traced_share)} traced`,
  ].join(" · "));
}

function caveats(report) {
  return [
    !report.complete && callout("fix", "Incomplete:", "the program died or records were lost."),
    report.calibration?.other_gpu &&
      callout("unknown", "Another GPU:", `predictions and savings are for ${report.calibration.device.name}.`),
    report.rank_imbalance >= 0.1 && callout("unknown", "Imbalance:",
      `the slowest rank needs ${formatShare(report.rank_imbalance)} more GPU time than the mean.`),
  ];
}

// Kernel time from left to right, with a piece for each kernel name.
function timeStrip(side) {
  const pieces = [...groupBy(side.report.kernels, (kernel) => kernel.name).values()]
    .map((classes) => ({ kernel: classes[0], share: sum(classes, (kernel) => kernel.program_share) }))
    .filter((piece) => piece.share >= 0.01).sort((a, b) => b.share - a.share);
  if (!pieces.length) return null;
  const rest = 1 - sum(pieces, (piece) => piece.share);
  return html("div", "strip", pieces.map(({ kernel, share }) => html("a", {
    href: kernelLink(side, kernel), style: `flex-grow:${1000 * share}`, tabindex: -1,
    title: `${kernel.label}: ${formatShare(share)} of kernel time`,
  }, share >= 0.05 && html("span", {}, kernel.label))),
  rest > 0.001 && html("div", { style: `flex-grow:${1000 * rest}` }, rest >= 0.05 && html("span", {}, "others")));
}

function taskSummary(side, task, findings) {
  const kernel = side.report.kernels[task.kernel];
  const patterns = new Set(findings.map((finding) => finding.pattern));
  const place = findings[0].locations[0];
  const isBound = task.saving_is_bound;
  return [
    html("span", { class: "number", "aria-hidden": true }, "•"),
    html("span", {}, html("span", "name", kernel.label), " ",
      [...patterns].map((pattern) => chip(task.verdict, pattern)),
      html("div", "muted small", place && html("code", {}, placeName(side, place), " · "),
        `takes ${formatShare(task.program_share)} of kernel time`,
        task.classes > 1 && ` over ${task.classes} launch shapes`)),
    task.saved_us == null ? bars([timeRow("Measured", kernel.measured_us)]) : bars([
      timeRow("Now", timeToday(side.report, kernel)),
      timeRow(isBound ? "At best" : "Cured", timeToday(side.report, kernel) * (1 - task.saved_share), "good")]),
    task.saved_us == null ? bigFigure(UNKNOWN, "not priced") :
      bigFigure(`${isBound ? "≤ " : ""}${formatShare(task.saved_program_share)}`,
        `of kernel time, ${task.evidence}`, task.verdict === "fix" ? "good" : ""),
  ];
}

function taskCard(side, task) {
  const { kernels, agenda } = side.report;
  const kernel = kernels[task.kernel], number = agenda.indexOf(task) + 1;
  const findings = task.findings.map((item) => kernels[item.kernel].findings[item.finding]);
  const body = () => [
    kernel.notes.length > 0 && html("div", "footer", noteList(kernel.notes)),
    findingViews(side, findings),
    html("div", "footer",
      html("a", { href: kernelLink(side, kernel) }, `Why ${kernel.label} takes its time →`)),
  ];
  return foldedCard(task.verdict, taskSummary(side, task, findings), body,
    number === 1 && task.verdict !== "harmless");
}

function gapList(side) {
  const named = 8;
  return GAPS.flatMap(([meaning, applies]) => {
    const kernels = side.report.kernels.filter(applies);
    const names = [...groupBy(kernels, (kernel) => kernel.label).values()];
    return names.length ? [callout("unknown", `${meaning}:`, [
      names.slice(0, named).map(([kernel]) => [kernelAnchor(side, kernel), ", "]),
      names.length > named && `and ${names.length - named} more, `,
      `with ${formatShare(sum(kernels, (kernel) => kernel.program_share))} of kernel time.`])] : [];
  });
}

// `timed` is a report or a kernel.
function rankPanel(timed) {
  return timed.ranks.length > 1 && panel("GPU time by rank",
    bars(timed.ranks.map((rank) => timeRow(`Rank ${rank.rank}`, rank.total_us))),
    html("p", "muted small", `The slowest is ${formatShare(timed.rank_imbalance)} above the mean.`));
}

function adviceView(side) {
  const { report } = side, gaps = gapList(side);
  return [
    html("h1", {}, adviceTitle(report)), runFacts(report), caveats(report), waterfall(report), actionList(side),
    report.kernels.length > 0 && heading("Kernel time"), timeStrip(side), hostTables(side),
    [...groupBy(report.agenda, (task) => task.verdict)].map(([verdict, tasks]) =>
      [heading(...VERDICT_HEADINGS[verdict]), tasks.map((task) => taskCard(side, task))]),
    gaps.length + report.notes.length > 0 && heading(gaps.length ? "Not seen" : "Notes"),
    gaps, noteList(report.notes),
    report.ranks.length > 1 && [heading("Ranks"), rankPanel(report)],
    side.proveCommand && [heading("No saving here is measured"),
      html("p", "invitation", "To try the cures on the GPU: ", html("code", {}, side.proveCommand))],
  ];
}
