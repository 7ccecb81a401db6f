// One finding: where it is, what to do, and what that changes for a warp.

const ADVICE_LEADS = { fix: "Cure:", inherent: "No mechanical cure:", unknown: "Usual cure:" };

// `counts` is a finding or one of its locations.
function excessText(counts, finding, prefix = "") {
  const unit = finding.coalescing ? "sectors" : finding.pattern === "bank-conflict" && "passes";
  if (!(unit && counts.requests > 0 && counts.sectors > counts.ideal_sectors)) return null;
  return `${prefix}${formatCount(counts.sectors / counts.requests)} ` +
    `${unit} a request where ` +
    `${formatCount(counts.ideal_sectors / counts.requests)} would do`;
}

function savingText({ saved_us: saved, saved_share: share, evidence }) {
  if (Math.abs(share) < 0.001) return `saves next to nothing (${evidence})`;
  if (evidence === "bound") return `saves at most ${formatShare(share)}`;
  return `${saved < 0 ? "costs" : "saves"} ${formatShare(Math.abs(share))} (${evidence})`;
}

// The colour gives the verdict too, but not everyone can tell the colours apart.
function findingChip({ pattern, verdict, summary }) {
  return html("span", { title: summary }, chip(verdict, verdict === "fix" ? pattern : `${pattern} (${verdict})`));
}

function findingFacts(side, finding) {
  const [first, ...others] = finding.locations;
  const names = (places) => places.map((place) => placeName(side, place)).join(", ");
  return [
    excessText(finding, finding),
    finding.saved_us != null && !finding.repeats_cure && `this cure alone ${savingText(finding)}`,
    first?.inlined_at.length > 0 && `inlined at ${names(first.inlined_at)}`,
    others.length > 0 && `also at ${names(others)}`,
  ].filter(Boolean).join(" · ");
}

function findingHeadline(side, finding) {
  const place = finding.locations[0];
  return [
    findingChip(finding), " ", place && html("code", {}, placeName(side, place), ": "), finding.description,
  ];
}

function findingView(side, finding, withSource = true) {
  const place = finding.locations[0];
  return html("article", "finding",
    html("h3", {}, findingHeadline(side, finding)),
    withSource && place?.file != null && sourceExcerpt(side, [{ place, finding }], 1, false),
    callout(finding.verdict === "fix" ? "better" : finding.verdict,
      ADVICE_LEADS[finding.verdict], finding.repeats_cure ? "The same change cures it." : finding.advice),
    html("p", "muted small", findingFacts(side, finding)),
    !finding.repeats_cure && noteList(finding.notes),
    warpPictures(finding));
}

// Of findings with one pattern on one line, all but the first are folded away.
function findingViews(side, findings, withSource = true) {
  const keyOf = ({ pattern, verdict, locations: [place] }) => [pattern, verdict, place?.file, place?.line].join();
  return [...groupBy(findings, keyOf).values()].map(([first, ...others]) => [
    findingView(side, first, withSource),
    others.length > 0 && html("details", "echoes",
      html("summary", {}, `Likewise ${others.map((finding) => finding.array_label ?? "the kernel").join(", ")}`),
      others.map((finding) => findingView(side, finding, false))),
  ]);
}
