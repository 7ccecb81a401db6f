// Figures for people: about three digits and a unit, or a dash if unknown.

const UNKNOWN = "–";

function formatScaled(value, units, minimumSignificantDigits = 1) {
  if (!Number.isFinite(value)) return UNKNOWN;
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  return value.toLocaleString("en", { minimumSignificantDigits, maximumSignificantDigits: 3 }) + units[unit];
}

function formatTime(microseconds) {
  return formatScaled(microseconds, ["\u00a0µs", "\u00a0ms", "\u00a0s"], 3);
}

function formatBytes(bytes) {
  return formatScaled(bytes, ["B", "kB", "MB", "GB", "TB"].map((unit) => `\u00a0${unit}`));
}

function formatCount(count) {
  return formatScaled(count, ["", "k", "M", "G", "T"]);
}

// Only the whole may read as 100%.
function formatShare(share, plus = "") {
  if (!Number.isFinite(share)) return UNKNOWN;
  const size = Math.abs(share);
  const decimals = size < 0.0995 || (size >= 0.995 && size < 0.9995) ? 1 : 0;
  return `${share <= -0.0005 ? "−" : plus}${(100 * size).toFixed(decimals)}%`;
}

function formatChange(share) {
  return formatShare(share, "+");
}

function formatShape(extents) {
  return extents.join("×").replace(/(×1)+$/, "");
}

function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

// How far `value` is above `base`, or null if either is unknown.
function growth(base, value) {
  return base > 0 && value != null ? value / base - 1 : null;
}

const RESOURCE_TITLES = {
  dram: "DRAM", l2: "L2 cache", l1: "L1 cache", shared: "Shared memory", atomic: "Atomics",
  issue: "Issue slots", fp64: "FP64 units", special: "Special functions",
  dispatch: "Block dispatch", latency: "Latency", launch: "Launch",
  constant: "Constant cache", link: "Link to the host",
};

const STALL_TITLES = {
  dram: "Loads from DRAM", l2: "Loads from L2", l1: "Loads from L1", shared: "Shared memory",
  constant: "Constant memory", queue: "The queue to L1", barrier: "Barriers",
  dependency: "Own arithmetic", issue: "A turn to issue",
};

function resourceTitle(key) {
  return RESOURCE_TITLES[key] ?? key ?? UNKNOWN;
}
