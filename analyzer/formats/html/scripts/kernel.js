// One kernel: the model's account of its time, its source and its findings.

function kernelLink(side, kernel) {
  return `#${side.route}/${side.report.kernels.indexOf(kernel)}`;
}

function kernelAnchor(side, kernel) {
  return html("a", { class: "mono", href: kernelLink(side, kernel) }, kernel.label);
}

// Against another card's prediction, the measured time shows no error of the model.
function modelError(report, kernel) {
  return report.calibration?.other_gpu ? null : growth(kernel.measured_us, kernel.predicted_us);
}

// On the card that the savings are for.
function timeToday(report, kernel) {
  return (!report.calibration?.other_gpu && kernel.measured_us) || kernel.predicted_us;
}

function timePanel(report, kernel) {
  const error = modelError(report, kernel);
  return panel("Time per launch",
    bars([timeRow("Measured", kernel.measured_us), timeRow("Predicted", kernel.predicted_us, "accent"),
      kernel.saved_us != null && timeRow("Cured", timeToday(report, kernel) * (1 - kernel.saved_share), "saved"),
      kernel.proven_us != null && timeRow("Best trial", kernel.proven_us, "good")].filter(Boolean)),
    html("p", "muted small",
      error != null && `The prediction is off by ${formatChange(error)}. `,
      `${counted(kernel.launches, "launch", "launches")} took ${formatTime(kernel.total_us)}, `,
      `${formatShare(kernel.program_share)} of kernel time.`),
    kernel.ideal_sectors > 0 && [
      html("h3", { style: "margin-top:18px" }, "Sectors requested"),
      bars([{ label: "Now", value: kernel.sectors, text: formatCount(kernel.sectors) },
        { label: "Ideal", value: kernel.ideal_sectors, text: formatCount(kernel.ideal_sectors), colour: "good" }]),
      html("p", "muted small", `In ${formatCount(kernel.requests)} requests to global memory.`)]);
}

function loadPanel(kernel) {
  const rows = Object.entries(kernel.resources_us).sort((a, b) => b[1] - a[1]).map(([key, time]) => ({
    label: resourceTitle(key), value: time, text: formatShare(time / kernel.predicted_us),
    colour: key === kernel.bound ? "accent" : "neutral",
  }));
  return panel("Load on each resource", bars(rows, Math.max(kernel.predicted_us, rows[0].value)),
    html("p", "muted small", "Bound by ", html("b", {}, resourceTitle(kernel.bound)),
      `, then by ${resourceTitle(kernel.next_bound)}. ${kernel.resident_warps} warps per SM, ` +
      `${formatCount(kernel.waves)} waves.`));
}

function trafficPanel(kernel) {
  const levelsOf = (way) => [["L1", kernel[`l1_${way}_sectors`] * SECTOR_BYTES],
    ["L2", kernel[`l2_${way}_sectors`] * SECTOR_BYTES], ["DRAM", kernel[`dram_${way}_bytes`]]];
  const rowsOf = (way, word, colour) => levelsOf(way).map(([level, value]) =>
    ({ label: `${level} ${word}`, value, text: formatBytes(value), colour }));
  return panel("Traffic per launch",
    bars([...rowsOf("read", "read", "accent"), ...rowsOf("write", "written", "waste"),
      { label: "Footprint", value: kernel.footprint_bytes, text: formatBytes(kernel.footprint_bytes) }]),
    html("p", "muted small", "The footprint counts each byte that the launch touches once. DRAM moves " +
      `${formatBytes((kernel.dram_read_bytes + kernel.dram_write_bytes) / kernel.predicted_us * 1e6)}/s.`));
}

function stallPanels(side, kernel) {
  const least = 0.01, mostLines = 10;
  const causes = Object.entries(kernel.stall_shares).filter(([, share]) => share >= least).sort((a, b) => b[1] - a[1]);
  const lines = kernel.stalls.filter((stall) => stall.share >= least).slice(0, mostLines);
  return kernel.stalls.length > 0 && [heading("What its warps wait for", "Simulated, as shares of their time."),
    html("div", "card panel stalls",
      bars(causes.map(([cause, share]) => ({ label: STALL_TITLES[cause], value: share, text: formatShare(share), colour: "accent" }))),
      simpleTable(["Line and cause", "Share", "Source"], lines.map((stall) => [
        [html("code", {}, placeName(side, stall)), " ", STALL_TITLES[stall.cause]], formatShare(stall.share),
        html("code", {}, stall.text?.trim())])))];
}

function shapePanel(kernel) {
  const own = formatShape(kernel.block);
  const shown = kernel.block_shapes.filter((shape, place) => place < 8 || formatShape(shape.block) === own);
  return shown.length > 0 && panel("Block shapes, predicted", bars(shown.map(({ block, predicted_us: time }) =>
    formatShape(block) === own ? timeRow(`${own} (now)`, time, "accent") : timeRow(formatShape(block), time))));
}

function launchFacts(kernel) {
  return [
    `grid ${formatShape(kernel.grid)}`, `block ${formatShape(kernel.block)}`,
    kernel.least_blocks < kernel.most_blocks && `${kernel.least_blocks.toLocaleString("en")} to ${counted(kernel.most_blocks, "block")}`,
    kernel.cluster.some((extent) => extent > 1) && `cluster ${formatShape(kernel.cluster)}`,
    counted(kernel.registers, "register"),
    kernel.shared_bytes > 0 && `${formatBytes(kernel.shared_bytes)} shared`,
    kernel.local_bytes > 0 && `${formatBytes(kernel.local_bytes)} local`, kernel.coverage,
  ].filter(Boolean).join(" · ");
}

function kernelView(side, kernel) {
  const sources = annotatedSource(side, kernel);
  const isWhollySeen = !GAPS.some(([, applies]) => applies(kernel));
  return [
    html("h1", {}, html("code", {}, kernel.label), side.route === "before" && html("span", "muted", " (before)")),
    kernel.name !== kernel.label && html("div", { class: "source", tabindex: 0 }, html("div", {}, kernel.name)),
    html("p", "muted", launchFacts(kernel)),
    caveats({ ...side.report, rank_imbalance: null }), noteList(kernel.notes),
    html("div", "panels", timePanel(side.report, kernel),
      kernel.predicted_us != null && [loadPanel(kernel), trafficPanel(kernel)]),
    stallPanels(side, kernel), trialPanel(kernel),
    sources.length > 0 && [heading("Source"), sources],
    heading("Findings"),
    findingViews(side, kernel.findings, false).map((views) => html("div", "card", views)),
    !kernel.findings.length && html("p", "muted", isWhollySeen ? "None." : "None, but it was not seen or modelled in full."),
    html("div", "panels wide", shapePanel(kernel), rankPanel(kernel)),
  ];
}
