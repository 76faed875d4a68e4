// Builds elements and spells values. Text only ever enters the page as a text node.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function replace(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

function readFloats(base64) {
  const text = atob(base64),
    bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Float64Array(bytes.buffer);
}

const report = JSON.parse(document.getElementById("figures").textContent, (_, value) =>
  typeof value?.float64 === "string" ? readFloats(value.float64) : value,
);

const known = Number.isFinite;
const NONE = "–";
const DAY = 86400e3;

const count = (n) => n.toLocaleString("en");
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const withUnit = (text) => (report.unit && text !== NONE ? `${text} ${report.unit}` : text);

// The decimal places that show a size to three digits.
const placesFor = (size) => (size > 0 ? Math.max(0, 2 - Math.floor(Math.log10(size))) : 2);

function fixed(value, places) {
  if (!known(value)) return NONE;
  const extreme = Math.abs(value) >= 1e12 || (places > 10 && value !== 0);
  const text = extreme ? value.toExponential(3) : value.toFixed(Math.min(places, 10));
  return (Number(text) === 0 ? text.replace("-", "") : text).replace("-", "−");
}

const brief = (value, digits = 5) =>
  known(value) ? String(Number(value.toPrecision(digits))).replace("-", "−") : NONE;

const percent = (value, places) => (known(value) ? `${fixed(value, places)}%` : NONE);

const median = (values) => {
  const sorted = Float64Array.from(values)
    .filter((value) => value > 0 && known(value))
    .sort();
  return sorted[sorted.length >> 1];
};

// Dates come as the milliseconds that a clock on the wall shows, so the reader's zone plays no part.
const dated = report.times === "dates";
const allOn = (step) => report.readings.times.every((time) => time % step === 0);
const timeLength = allOn(DAY) ? 10 : allOn(60e3) ? 16 : 19;

function when(time) {
  if (!known(time)) return NONE;
  if (report.times === "numbers") return brief(time, Number.isInteger(time) ? 16 : 7);
  if (report.times === "durations") return `day ${brief(time)}`;
  return new Date(time).toJSON()?.slice(0, timeLength).replace("T", " ") ?? NONE;
}

const series = report.series;
const everySeries = report.ids.map((_, i) => i);
const starts = [0];
for (const length of series.readings) starts.push(starts.at(-1) + length);
const readingsOf = (i, all) => all.subarray(starts[i], starts[i + 1]);
