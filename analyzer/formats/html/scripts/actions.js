// The actions: a card for each, and a waterfall from today's time through them.

const EVIDENCE_TONES = { measured: "better", predicted: "accent", bound: "unknown" };
const EVIDENCE_COLOURS = { measured: "var(--good)", predicted: "var(--accent)" };

// What savings are shares of.
function runTime(report) {
  return report.program.wall_us ?? report.total_us;
}

function runName(report) {
  return report.program.wall_us == null ? "kernel time" : "the run";
}

function evidenceChip(evidence) {
  return chip(EVIDENCE_TONES[evidence], evidence);
}

// Each piece is [microseconds, CSS colour, title], and they follow each other from `start`.
function waterfallRow(label, start, pieces, text, whole) {
  return html("div", "fall", html("span", {}, label),
    html("span", "track", html("i", { style: `width:${(100 * start) / whole}%` }),
      pieces.map(([time, colour, title]) => time > 0 &&
        html("b", { title: `${title}: ${formatTime(time)}`, style: `width:${(100 * time) / whole}%;background:${colour}` }))),
    html("span", {}, text));
}

function waterfall(report) {
  const { program } = report, actions = report.actions.filter((action) => action.headline);
  if (!actions.length && program.wall_us == null) return null;
  const whole = runTime(report);
  // Kernels and copies that overlap add up to more than the time that the GPU was busy.
  const scale = program.wall_us == null ? 1 : Math.min(1, (whole - program.idle_us) / (program.kernel_us + program.copy_us));
  const today = [[scale * program.kernel_us, "var(--neutral)", "Kernels"],
    [scale * program.copy_us, "var(--waste)", "Copies"], [program.idle_us, "var(--line)", "GPU idle"]];
  let left = whole;
  const steps = actions.map((action, index) => waterfallRow(`${index + 1}. ${action.title}`, Math.max(0, left -= action.saved_us),
    [[action.saved_us, EVIDENCE_COLOURS[action.evidence], action.evidence]],
    `−${formatTime(action.saved_us)} ${action.evidence}`, whole));
  return html("section", "card panel waterfall",
    waterfallRow("Today", 0, today, formatTime(whole), whole), steps,
    actions.length > 0 && waterfallRow("After them", 0, [[left, "var(--neutral)", "Left"]], formatTime(left), whole),
    legend(...today.filter(([time]) => time > 0).map(([time, colour, title]) => [`${title} ${formatShare(time / whole)}`, colour]),
      ...[...groupBy(actions, (action) => action.evidence).keys()].map((evidence) =>
        [`Saving, ${evidence}`, EVIDENCE_COLOURS[evidence]])));
}

function changedKernels(side, action) {
  const link = ({ name, label }) => {
    const kernel = side.report.kernels.find((candidate) => candidate.name === name);
    return kernel ? kernelAnchor(side, kernel) : label;
  };
  return action.kernels.length > 0 && simpleTable(["Kernel", "Before", "After", "Change", "Evidence"],
    action.kernels.map((kernel) => [link(kernel), formatTime(kernel.before_us), formatTime(kernel.after_us),
      html("span", kernel.after_us > kernel.before_us ? "bad" : "", formatChange(growth(kernel.before_us, kernel.after_us))),
      evidenceChip(kernel.evidence)]));
}

function actionBody(side, action) {
  const [place, ...others] = action.locations;
  return html("article", "finding",
    place?.file != null && sourceExcerpt(side, [{ place, finding: { verdict: "fix" } }], 2, false),
    callout("better", "Edit:", action.edit),
    action.steps.map((step) => callout("better", null, step)),
    action.conditions.map((condition) => callout("unknown", "Must stay true:", condition)),
    noteList(action.notes),
    others.length > 0 && html("p", "muted small", `Also at ${others.map((other) => placeName(side, other)).join(", ")}`),
    changedKernels(side, action));
}

function actionCard(side, action, index) {
  const [place] = action.locations, [kernel] = action.kernels, isBound = action.evidence === "bound";
  const summary = [
    html("span", "number", index + 1),
    html("span", {}, html("span", "title", action.title), " ", evidenceChip(action.evidence),
      html("div", "muted small", place?.file != null && html("code", {}, placeName(side, place), " · "), action.cures.join(", "))),
    kernel ? bars([timeRow("Before", kernel.before_us), timeRow(isBound ? "At best" : "After", kernel.after_us, "good")]) : html("span"),
    bigFigure(`${isBound ? "≤ " : ""}${formatShare(action.saved_run_share)}`, `of ${runName(side.report)}`, action.headline ? "good" : ""),
  ];
  const card = foldedCard(EVIDENCE_TONES[action.evidence], summary, () => actionBody(side, action), index === 0);
  card.classList.add("action");
  return card;
}

function actionList(side) {
  const { actions } = side.report;
  return [...groupBy(actions, (action) => action.headline)].map(([isHeadline, group]) => [
    isHeadline ? heading("Do, in this order", "Each is priced on top of those before it.") :
      heading("Small gains and bounds", "Not counted above."),
    group.map((action) => actionCard(side, action, actions.indexOf(action)))]);
}

function trialPanel(kernel) {
  const gain = (trial) => trial.us == null ? Infinity : trial.us / trial.baseline_us;
  const rows = [...kernel.trials].sort((a, b) => gain(a) - gain(b) || 0).map((trial) => [trial.name,
    formatTime(trial.baseline_us), formatTime(trial.us), formatChange(growth(trial.baseline_us, trial.us)),
    formatChange(trial.predicted_saved_share == null ? null : -trial.predicted_saved_share),
    [chip(trial.us == null ? "worse" : "same", trial.result), trial.reason]]);
  return kernel.trials.length + kernel.untried.length > 0 && [heading("Trials", "Measured on the GPU."),
    html("div", "card panel trials", rows.length > 0 && simpleTable(["Cure", "Before", "After", "Change", "Predicted", "Result"], rows),
      kernel.untried.map(({ cures, reason }) => html("p", "muted small", `Not tried: ${cures.join(", ") || "any cure"}, as ${reason}.`)))];
}

function hostTables(side) {
  const { calls, ranges } = side.report, most = 30;
  const callName = (call) => [call.file != null && html("code", {}, placeName(side, call), " "),
    `${call.pageable ? "pageable " : ""}${call.kind}`];
  return [
    calls.length > 0 && [heading("Copies and waits", "Waits overlap the GPU's work."),
      html("div", "card panel calls", simpleTable(["Call", "Count", "Time", "Bytes", "Function"], calls.slice(0, most).map((call) =>
        [callName(call), call.count.toLocaleString("en"), formatTime(call.total_us), call.bytes ? formatBytes(call.bytes) : "", call.api])))],
    ranges.length > 0 && [heading("NVTX ranges"),
      html("div", "card panel ranges", simpleTable(["Innermost range", "Launches", "Kernels", "Copies", ""], ranges.slice(0, most).map((range) =>
        [range.name, range.launches.toLocaleString("en"), formatTime(range.kernel_us), formatTime(range.copy_us), null])))],
  ];
}
