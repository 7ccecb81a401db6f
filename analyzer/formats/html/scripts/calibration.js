// The calibration's samples as dots, with the fitted model as lines over them.

const PLOT = { width: 520, height: 290, left: 66, right: 498, top: 10, bottom: 246 };

// Okabe and Ito's, which colour-blind readers can tell apart.
const SERIES_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

function seriesColour(index) {
  return SERIES_COLOURS[index % SERIES_COLOURS.length];
}

function linearTicks(most) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * 6 >= most);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, i) => i * step);
}

function doublingTicks(least, most) {
  const first = Math.floor(Math.log2(least)), span = Math.ceil(Math.log2(most)) - first;
  const step = Math.ceil(span / 8);
  return Array.from({ length: Math.ceil(span / step) + 1 }, (_, i) => 2 ** (first + i * step));
}

// Maps values to pixels between `from` and `to`: by doublings if they span `logRatio`, else from 0.
function makeAxis(values, from, to, logRatio) {
  const least = Math.min(...values), most = Math.max(...values);
  const isLog = least > 0 && most / least >= logRatio;
  const ticks = isLog ? doublingTicks(least, most) : linearTicks(most > 0 ? most : 1);
  const warp = isLog ? Math.log2 : (value) => value;
  const low = warp(ticks[0]), high = warp(ticks.at(-1));
  return { ticks, place: (value) => from + ((to - from) * (warp(value) - low)) / (high - low) };
}

function tickText(value) {
  return value < 1e5 ? value.toLocaleString("en", { maximumSignificantDigits: 5 }) : formatCount(value);
}

function drawAxes(x, y, curve) {
  const middle = { "text-anchor": "middle" };
  return [
    y.ticks.map((tick) => [
      svg("line", { class: "grid-line", x1: PLOT.left, x2: PLOT.right, y1: y.place(tick), y2: y.place(tick) }),
      svg("text", { x: PLOT.left - 7, y: y.place(tick) + 4, "text-anchor": "end" }, tickText(tick))]),
    x.ticks.map((tick) => svg("text", { x: x.place(tick), y: PLOT.bottom + 17, ...middle }, tickText(tick))),
    svg("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.height - 8, ...middle }, curve.x_label),
    svg("text", { transform: `translate(10 ${(PLOT.top + PLOT.bottom) / 2}) rotate(-90)`, ...middle }, curve.y_label),
  ];
}

function drawCurve(x, y, curve, colour) {
  const fitted = curve.points.filter((point) => point.fitted != null);
  return [
    curve.points.filter((point) => point.measured != null).map((point) =>
      svg("circle", { cx: x.place(point.x), cy: y.place(point.measured), r: 3, fill: colour, opacity: 0.75 },
        svg("title", {}, `${curve.series ?? curve.title} at ${tickText(point.x)}: ` +
          `measured ${formatCount(point.measured)}, fitted ${formatCount(point.fitted)}`))),
    svg("polyline", {
      points: fitted.map((point) => `${x.place(point.x)},${y.place(point.fitted)}`).join(" "),
      fill: "none", stroke: colour, "stroke-width": 1.5, "pointer-events": "none",
    }),
  ];
}

function plotPanel(title, curves) {
  const points = curves.flatMap((curve) => curve.points);
  const heights = points.flatMap((point) => [point.measured, point.fitted]).filter((value) => value != null);
  if (!heights.length) return null;
  const x = makeAxis(points.map((point) => point.x), PLOT.left, PLOT.right, 30);
  const y = makeAxis(heights, PLOT.bottom, PLOT.top, 200);
  return panel(title,
    html("figure", {}, svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": title },
      drawAxes(x, y, curves[0]), curves.map((curve, i) => drawCurve(x, y, curve, seriesColour(i))))),
    legend(...curves.map((curve, i) => [curve.series, seriesColour(i)]).filter(([series]) => series)));
}

function calibrationView(report, curves) {
  const { calibration } = report;
  if (!calibration) {
    return [html("h1", {}, "No calibration"), html("p", "muted",
      "Nothing could be predicted. Give the report one with --gpu NAME or --calibration FILE.")];
  }
  const day = new Date(calibration.created_unix_s * 1000).toLocaleDateString("en", { dateStyle: "long" });
  return [
    html("h1", {}, calibration.device.name),
    html("p", "muted", `sm_${calibration.device.architecture} · ${calibration.device.sm_count} SMs · ` +
      `calibrated on ${day}. Dots are microbenchmark samples, and lines the model fitted to them.`),
    noteList(calibration.notes),
    html("div", "panels wide", [...groupBy(curves, (curve) => curve.title)].map((entry) => plotPanel(...entry))),
  ];
}
