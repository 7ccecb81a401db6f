// What changed between two profiles.

const OUTCOME_HEADINGS = {
  worse: ["Worse"], better: ["Better"], added: ["Only in the second profile"],
  removed: ["Only in the first profile"], unknown: ["Only timed, so not judged"],
  same: ["The same", "In counts and predicted time."],
};
const OUTCOME_MARKS = { worse: "▲", better: "▼", added: "+", removed: "−", unknown: "?", same: "=" };
const MOST_REGRESSIONS = 5;
const GUESSED_MATCHES = { variant: "paired by similar names", work: "paired by similar work" };

function pairSummary(pair, before, after) {
  const both = (textOf) => [...new Set([before, after].filter(Boolean).map(textOf))].join(" → ");
  const facts = [
    pair.reason, pair.fused && "it took over launches that are gone", pair.slowdown && "slower than the model explains",
    `grid ${both((kernel) => formatShape(kernel.grid))}`,
    `block ${both((kernel) => formatShape(kernel.block))}`,
    pair.findings_gone.length > 0 && `${counted(pair.findings_gone.length, "finding")} gone`,
    pair.findings_new.length > 0 && `${pair.findings_new.length} new`, GUESSED_MATCHES[pair.matched_by],
  ];
  const style = { better: "good", worse: "bad" }[pair.outcome] ?? "";
  return [
    html("span", { class: "number", "aria-hidden": true }, OUTCOME_MARKS[pair.outcome]),
    html("span", {}, html("span", "name", both((kernel) => kernel.label)),
      html("div", "muted small", facts.filter(Boolean).join(" · "))),
    bars([timeRow("Before", before?.measured_us), timeRow("After", after?.measured_us, style || "neutral")]),
    !(before && after) ? bigFigure(formatTime((after ?? before).total_us), "in all launches") :
      bigFigure(formatChange(growth(before?.measured_us, after?.measured_us)),
        pair.promised_gain == null ? "measured time" : `promised ${formatChange(-pair.promised_gain)}`, style),
  ];
}

function comparisonPanels(pair, before, after) {
  const gainRow = (label, gain, colour) => ({ label, value: gain, text: formatShare(gain), colour });
  const change = (title, key, format) => html("div", {}, html("h3", {}, title), bars([
    { label: "Before", value: before[key], text: format(before[key]) },
    { label: "After", value: after[key], text: format(after[key]), colour: "accent" }]));
  return html("div", { class: "finding panels", style: "column-gap:36px" },
    pair.promised_gain != null && html("div", {}, html("h3", {}, "Time saved"),
      bars([gainRow("Promised", pair.promised_gain), gainRow("Achieved", pair.achieved_gain, "good")], 1)),
    change("Predicted time", "predicted_us", formatTime), change("Sectors", "sectors", formatCount));
}

function pairCard(sides, pair, isOpen) {
  const before = sides.before.report.kernels[pair.before], after = sides.after.report.kernels[pair.after];
  const list = (side, findings, tone, fate) => findings.map((finding) =>
    html("p", {}, chip(tone, fate), findingHeadline(side, finding)));
  const body = () => [
    before && after && comparisonPanels(pair, before, after),
    html("div", "footer",
      list(sides.before, pair.findings_gone, "better", "gone"),
      list(sides.after, pair.findings_new, "worse", "new"),
      list(sides.after, pair.findings_kept, "same", "remains"),
      before && ["Before: ", kernelAnchor(sides.before, before)], before && after && " · ",
      after && ["After: ", kernelAnchor(sides.after, after)]),
  ];
  return foldedCard(pair.outcome, pairSummary(pair, before, after), body, isOpen);
}

function actionsTaken({ actions, before }) {
  const fates = { yes: ["better", "taken"], partly: ["unknown", "in part"], no: ["same", "not taken"] };
  const share = (time) => formatShare(time == null ? null : time / runTime(before));
  return actions.length > 0 && [heading("Actions of the first report", `As shares of ${runName(before)}.`),
    html("div", "card panel taken", simpleTable(["Action", "Promised", "Achieved", "Evidence"], actions.map((action) =>
      [[chip(...fates[action.taken]), action.title], share(action.promised_us), share(action.achieved_us), evidenceChip(action.evidence)])))];
}

function diffView(diff, sides) {
  const { before, after } = diff, change = growth(before.total_us, after.total_us);
  return [
    html("h1", {}, `GPU time went from ${formatTime(before.total_us)} to ${formatTime(after.total_us)} `,
      html("span", change > diff.tolerance ? "bad" : change < -diff.tolerance ? "good" : "muted",
        `(${formatChange(change)})`)),
    html("p", "muted", html("code", {}, before.command), " → ", html("code", {}, after.command)),
    diff.regressions.slice(0, MOST_REGRESSIONS).map((text) => callout("worse", "Regression:", text)),
    diff.regressions.length > MOST_REGRESSIONS &&
      html("p", "bad", `… and ${diff.regressions.length - MOST_REGRESSIONS} more.`),
    !diff.judged && callout("unknown", "Not judged:", "the profiles have no counts or predictions to compare."),
    diff.judged && !diff.regression && callout("better", "No regression",
      `above ${formatShare(diff.tolerance)} in counts or predicted time.`),
    diff.slowdowns.filter((text) => !diff.regressions.includes(text)).slice(0, MOST_REGRESSIONS)
      .map((text) => callout("unknown", "Slowdown:", text)),
    noteList(diff.notes), actionsTaken(diff),
    [...groupBy(diff.kernels, (pair) => pair.outcome)].map(([outcome, pairs]) => [
      heading(...OUTCOME_HEADINGS[outcome]),
      pairs.map((pair, place) => pairCard(sides, pair, place === 0 && pair.reason != null))]),
  ];
}
