// Draws each .chart from the JSON inside it: see chart.go.
"use strict";

const FONT = "12px system-ui, sans-serif";
const colour = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 5 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const day = "{MMM} {D}", clock = "{HH}:{mm}";
// For each least tick distance: the label, then what is added at a new year, month and day.
const timeTicks = [
  [86400 * 28, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [86400, day, "\n{YYYY}", null, null, null, null, null, 1],
  [60, clock, "\n" + day, null, "\n" + day, null, null, null, 1],
  [0.001, clock + ":{ss}", "\n" + day, null, "\n" + day, null, null, null, 1],
];

function seriesOf(line, unit) {
  const stroke = () => colour(line.colour), tint = alpha => () => stroke() + alpha;
  const points = size => ({ show: true, size, fill: stroke });
  const styles = {
    plain: { width: 1 },
    steps: { width: 1.5, paths: uPlot.paths.stepped({ align: -1 }) },
    faint: { width: 1, stroke: tint("80"), paths: uPlot.paths.stepped({ align: -1 }) },
    area: { width: 1, fill: tint("40") },
    bandHigh: { width: 1, stroke: tint("50") },
    bandLow: { width: 1, stroke: tint("50") },
    dots: { paths: () => null, points: points(9) },
    curve: { width: 2, spanGaps: true, points: points(5) },
    dashed: { width: 2, spanGaps: true, dash: [6, 5] },
    named: { paths: () => null, points: points(12), class: "unlisted" },
  };
  return {
    label: line.label, show: !line.hidden, stroke, points: { show: false },
    value: (_, v) => (v == null ? "–" : precise.format(v) + unit),
    ...styles[line.style],
  };
}

function axisOf(axis) {
  const options = {
    font: FONT, labelFont: FONT, label: axis.label || null, stroke: () => colour("muted"),
    grid: { stroke: () => colour("rule"), width: 1 }, ticks: { show: false },
    values: (_, ticks) => ticks.map(v => (v == null ? "" : (ticks.at(-1) < 1e5 ? precise : compact).format(v) + axis.unit)),
  };
  if (axis.whole) options.incrs = [0, 1, 2, 3, 4, 5, 6, 7].flatMap(power => [1, 2, 5].map(n => n * 10 ** power));
  return options;
}

function timeChart(spec, box) {
  const group = box.closest(".group");
  const times = spec.lines[0].y.map((_, i) => spec.start + i * spec.step);
  const high = spec.lines.findIndex(line => line.style === "bandHigh") + 1;
  return [{
    tzDate: seconds => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    scales: { y: { range: (_, __, top) => [0, top > 0 ? top * 1.05 : 1] } },
    axes: [{ ...axisOf(spec.x), values: timeTicks, space: 70 }, { ...axisOf(spec.y), size: 78 }],
    series: [{ label: "UTC", value: "{YYYY}-{MM}-{DD} {HH}:{mm}:{ss}" }],
    bands: high ? [{ series: [high, high + 1], fill: () => colour("ours") + "30" }] : [],
    cursor: { y: false, sync: { key: group.id } },
    hooks: { setSelect: [() => press(group, null)] },
  }, [times, ...spec.lines.map(line => line.y)]];
}

function curveChart(spec) {
  const sorted = line => {
    const pairs = [...new Map(line.x.map((x, i) => [x, line.y[i]]))].sort((a, b) => a[0] - b[0]);
    return [pairs.map(pair => pair[0]), pairs.map(pair => pair[1])];
  };
  return [{
    scales: {
      x: { time: false, range: () => [spec.x.min, spec.x.max || 1] },
      y: spec.y.log ? { distr: 3, range: (_, low, high) => [low / 1.6, high * 1.6] } : {},
    },
    axes: [{ ...axisOf(spec.x), space: 90, size: 30 }, { ...axisOf(spec.y), size: 62, ...(spec.y.log && { splits: logTicks, filter: (_, ticks) => ticks }) }],
    series: [{}],
    legend: { live: false, markers: { dash: (plot, i) => (plot.series[i].dash ? "dotted" : "solid") } },
    cursor: { drag: { x: false }, x: false, y: false, points: { show: false } },
    hooks: { draw: [plot => namePoints(plot, spec.lines)] },
  }, uPlot.join(spec.lines.map(sorted))];
}

function logTicks(_, __, low, high) {
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
    ticks.push(...(high / low > 300 ? [1] : [1, 2, 5]).map(n => n * 10 ** power));
  }
  return ticks.filter(v => v >= low && v <= high);
}

// Writes each policy's name beside its point, in the first place that no other name has taken.
function namePoints(plot, lines) {
  const { ctx } = plot, px = uPlot.pxRatio, height = 15 * px, taken = [];
  ctx.save();
  Object.assign(ctx, { font: `600 ${13 * px}px system-ui, sans-serif`, textAlign: "left", textBaseline: "middle", lineWidth: 4 * px, lineJoin: "round", strokeStyle: colour("paper") });
  for (const line of lines.filter(line => line.style === "named")) {
    const x = plot.valToPos(line.x[0], "x", true) + 10 * px, width = ctx.measureText(line.label).width;
    let y = plot.valToPos(line.y[0], "y", true) - 6 * px;
    while (taken.some(other => x < other.x + other.width && other.x < x + width && Math.abs(other.y - y) < height)) y += height / 3;
    taken.push({ x, y, width });
    ctx.fillStyle = colour(line.colour);
    ctx.strokeText(line.label, x, y);
    ctx.fillText(line.label, x, y);
  }
  ctx.restore();
}

// A chart in a closed workload is not drawn until that is opened.
function draw(box) {
  if (box.closest("details:not([open])")) return;
  const width = box.clientWidth;
  if (box.plot) {
    if (width !== box.plot.width) box.plot.setSize({ width, height: box.plot.height });
    return;
  }
  const spec = JSON.parse(box.firstElementChild.textContent);
  const [options, data] = spec.step ? timeChart(spec, box) : curveChart(spec);
  options.series.push(...spec.lines.map(line => seriesOf(line, spec.y.unit)));
  box.plot = new uPlot({ ...options, width, height: spec.height }, data, box);
}

function press(group, pressed) {
  for (const button of group.querySelectorAll("nav button")) button.setAttribute("aria-pressed", button === pressed);
}

function zoom(button) {
  const group = button.closest(".group"), { from, to } = button.dataset;
  for (const { plot } of group.querySelectorAll(".chart")) {
    plot.setScale("x", { min: Number(from ?? plot.data[0][0]), max: Number(to ?? plot.data[0].at(-1)) });
  }
  press(group, button);
}

async function copy(button) {
  const code = button.nextElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: now copy it";
  }
}

const boxes = document.querySelectorAll(".chart"), drawAll = () => boxes.forEach(draw);
document.querySelectorAll(".group").forEach((group, i) => (group.id = "group" + i));
document.querySelectorAll("nav button").forEach(button => button.addEventListener("click", () => zoom(button)));
document.querySelectorAll(".copy").forEach(button => button.addEventListener("click", () => copy(button)));
document.addEventListener("toggle", drawAll, true);
addEventListener("resize", drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => boxes.forEach(box => box.plot?.redraw()));
drawAll();
drawAll(); // the first pass may have brought a scroll bar, which narrows the page
