// Draws one series: a small trace for the overview, and a full chart for its card.

function extent(...arrays) {
  let low = Infinity,
    high = -Infinity;
  for (const values of arrays) {
    for (const value of values) {
      if (!known(value)) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  return [low, high];
}

function padded([low, high], share) {
  if (low > high) return [0, 1];
  const margin = (high - low) * share || Math.abs(low) * 1e-3 || 1;
  return [low - margin, high + margin];
}

const scale =
  ([low, high], from, to) =>
  (value) =>
    from + ((value - low) / (high - low)) * (to - from);

const MOST_RUNS = 1000;

// A series' finite points. A long one keeps its ends, and the extremes of each run of points.
function pairs(times, values) {
  const run = Math.ceil(values.length / MOST_RUNS),
    kept = new Set([0]);
  for (let first = 0; first < values.length; first += run) {
    const part = values.subarray(first, first + run);
    const places = extent(part).map((value) => first + Math.max(0, part.indexOf(value)));
    kept.add(Math.min(...places)).add(Math.max(...places));
  }
  kept.add(values.length - 1);
  return Array.from(kept, (k) => [times[k], values[k]]).filter((point) => point.every(known));
}

function pen(x, y) {
  const place = ([time, value]) => `${x(time).toFixed(1)} ${y(value).toFixed(1)}`;
  return {
    line: (kind, points) =>
      points.length > 1 && svg("path", { class: kind, d: `M${points.map(place).join("L")}` }),
    dots: (kind, points) =>
      svg("path", { class: kind, d: points.map((p) => `M${place(p)}h0`).join("") }),
  };
}

function roundTicks([low, high], most, least = 0) {
  const rough = Math.max((high - low) / most, least),
    power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= rough);
  const first = Math.ceil(low / step),
    places = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const values = Array.from({ length: most + 1 }, (_, k) => (first + k) * step);
  return values.filter((value) => value <= high).map((value) => [value, fixed(value, places)]);
}

function timeTicks([low, high], most) {
  if (!dated) return roundTicks([low, high], most);
  const rough = (high - low) / most,
    steps = Array.from({ length: most + 2 }, (_, k) => k);
  let times, cut;
  if (rough > 14 * DAY) {
    const lengths = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000];
    const months = lengths.find((each) => each * 30.5 * DAY >= rough) ?? 24000;
    const start = new Date(low);
    const first = Math.floor((start.getUTCFullYear() * 12 + start.getUTCMonth()) / months);
    times = steps.map((k) => new Date(0).setUTCFullYear(0, (first + k) * months));
    cut = [0, months < 12 ? 7 : 4];
  } else {
    const seconds = [1, 5, 15, 60, 300, 900, 3600, 10800, 21600, 43200];
    const lengths = timeLength === 10 ? [] : seconds.map((each) => each * 1000);
    const step = [...lengths, DAY, 2 * DAY, 7 * DAY, 14 * DAY].find((each) => each >= rough);
    times = steps.map((k) => (Math.ceil(low / step) + k) * step);
    cut = step >= DAY ? [0, 10] : step >= 60e3 ? [5, 16] : [11, 19];
  }
  return times
    .filter((time) => time >= low && time <= high)
    .map((time) => [
      time,
      new Date(time)
        .toJSON()
        .slice(...cut)
        .replace("T", " "),
    ]);
}

function curvesOf(i) {
  const { times, values, fitted } = report.readings,
    ahead = report.ahead;
  const past = (all) => readingsOf(i, all);
  const future = (all) => all.subarray(i * report.steps, (i + 1) * report.steps);
  const readings = pairs(past(times), past(values));
  const [forecast, lo, hi] = [ahead.values, ahead.lo, ahead.hi].map((all) =>
    pairs(future(ahead.times), future(all)),
  );
  // The forecast and its band set out from the latest reading.
  const start = readings.slice(-1).filter(([time]) => time < forecast[0]?.[0]);
  return { readings, fitted: pairs(past(times), past(fitted)), forecast, lo, hi, start };
}

const along = (axis, ...curves) => extent(...curves.map((curve) => curve.map((p) => p[axis])));

function trace(i) {
  const { readings, forecast, start } = curvesOf(i);
  const x = scale(padded(along(0, readings, forecast), 0.02), 0, 96);
  const draw = pen(x, scale(padded(along(1, readings, forecast), 0.1), 24, 0));
  return svg(
    "svg",
    { viewBox: "0 0 96 24", "aria-hidden": "true" },
    draw.line("readings", readings),
    draw.line("forecast", [...start, ...forecast]),
  );
}

function chart(i, width, spell) {
  const { readings, fitted, forecast, lo, hi, start } = curvesOf(i);
  const span = padded(along(0, readings, forecast), 0.02);
  let range = along(1, readings, fitted, forecast, lo, hi);
  // A far limit would flatten the readings, so it is only named at the edge.
  const limits = report.limits.filter(known),
    room = 1.5 * (range[1] - range[0]);
  const near = limits.filter((limit) => limit >= range[0] - room && limit <= range[1] + room);
  range = padded(extent(range, near), 0.08);

  const levels = roundTicks(range, 6),
    height = 290,
    top = 8,
    bottom = height - 24;
  const left = 14 + 7 * Math.max(2, ...levels.map(([, text]) => text.length)),
    right = width - 6;
  const x = scale(span, left, right),
    y = scale(range, bottom, top),
    draw = pen(x, y);
  const across = (kind, value) =>
    draw.line(
      kind,
      span.map((time) => [time, value]),
    );
  const label = (limit) => {
    const level = Math.min(Math.max(y(limit) - 5, top + 10), bottom - 5);
    const arrow = near.includes(limit) ? "" : limit > range[1] ? " ↑" : " ↓";
    return svg(
      "text",
      { class: "label", x: left + 6, y: level },
      `Limit ${withUnit(brief(limit, 12))}${arrow}`,
    );
  };
  const now = start.length ? x(start[0][0]) : right,
    crossing = series.crossing?.[i];
  const roomy = (points) => points.length <= width / 9;
  const cursor = svg("circle", { class: "cursor", r: 0 }),
    readout = html("output");

  const onpointermove = (event) => {
    const box = picture.getBoundingClientRect(),
      at = ((event.clientX - box.left) / box.width) * width;
    const miss = ([time]) => Math.abs(x(time) - at),
      points = [...readings, ...forecast];
    if (!points.length) return;
    const [time, value] = points.reduce((best, point) => (miss(point) < miss(best) ? point : best));
    fill(cursor, { cx: x(time), cy: y(value), r: 6 }, []);
    readout.textContent = `${when(time)}: ${withUnit(spell(value))}`;
  };
  const onpointerleave = () => {
    cursor.setAttribute("r", 0);
    readout.textContent = "";
  };
  const picture = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "Readings and forecast",
      onpointermove,
      onpointerleave,
    },
    svg("rect", { class: "ahead", x: now, y: top, width: right - now, height: bottom - top }),
    levels.map(([value, text]) => [
      across("grid", value),
      svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, text),
    ]),
    timeTicks(span, Math.floor(width / 95)).map(([time, text]) => [
      draw.line(
        "grid",
        range.map((value) => [time, value]),
      ),
      x(time) < width - 3.5 * text.length &&
        svg("text", { x: x(time), y: height - 7, "text-anchor": "middle" }, text),
    ]),
    draw.line("band", lo.length ? [...start, ...hi, ...[...lo].reverse()] : []),
    near.map((limit) => across("limit", limit)),
    draw.line("fitted", fitted),
    draw.line("forecast", [...start, ...forecast]),
    roomy(forecast) && roomy(readings) && draw.dots("steps", forecast),
    draw.line("readings", readings),
    roomy(readings) && draw.dots("dots", readings),
    crossing <= span[1] &&
      near.includes(series.crossed_limit[i]) &&
      svg("circle", { class: "mark", cx: x(crossing), cy: y(series.crossed_limit[i]), r: 4.5 }),
    limits.map(label),
    cursor,
  );

  const key = (kind, d, text) =>
    html("span", {}, svg("svg", { viewBox: "0 0 22 10" }, svg("path", { class: kind, d })), text);
  return html(
    "figure",
    {},
    picture,
    html(
      "figcaption",
      {},
      key("readings", "M0 5H22", report.unit ? `Readings, ${report.unit}` : "Readings"),
      fitted.length > 1 && key("fitted", "M0 5H22", "Fitted"),
      forecast.length > 0 && key("forecast", "M0 5H22", "Forecast"),
      lo.length > 0 && key("band", "M0 0H22V10H0Z", `${report.level}% band`),
      readout,
    ),
  );
}
