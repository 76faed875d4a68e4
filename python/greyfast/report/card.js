// One series in detail. Series are numbered in order of risk.

const limited = report.limits.some(known);

const STATES = limited
  ? {
      crossed: "Past the limit",
      expected: "Forecast to cross",
      earlier: "Crossed earlier",
      possible: "May cross soon",
      later: "May cross later",
      clear: "Within the limit",
      doubtful: "Check the last reading",
      unknown: "No forecast",
    }
  : { ok: "Forecast", suspect: "Suspect forecast", doubtful: "Check the last reading", failed: "No forecast" };

function stateOf(i) {
  const risk = report.risks?.[i];
  if (risk && risk !== "unknown") return risk;
  if (!known(series.forecast[i])) return risk ?? "failed";
  return series.replaced[i] ? "ok" : report.statuses[i];
}
const badge = (i) => html("span", { class: `badge ${stateOf(i)}` }, STATES[stateOf(i)]);
const nameOf = (i) => html("bdi", {}, report.ids[i]);

const spanOf = (all) =>
  everySeries.map((i) => extent(readingsOf(i, all))).map(([low, high]) => high - low);
const spreads = spanOf(report.readings.values).map(
  (spread, i) => spread || Math.abs(series.last[i]),
);
const usualSpread = median(spreads);

// Readings that were taken more finely than three digits of their spread get a fourth.
const isRound = (value) =>
  !known(value) || Number(value.toFixed(Math.min(placesFor(usualSpread), 100))) === value;
const extraPlace = series.last.every(isRound) ? 0 : 1;

// One number of decimals serves a whole column, but for a series that is far smaller than most.
function spellValue(i) {
  const usual = placesFor(usualSpread) + extraPlace;
  const own = spreads[i] > 0 ? placesFor(spreads[i]) : usual;
  return (value) => fixed(value, own > usual + 1 - extraPlace ? own : usual);
}

// Rates come per day, which for monthly readings would be all zeros.
const usualStep = median(
  spanOf(report.readings.times).map((span, i) => span / (series.readings[i] - 1)),
);
const yearly = dated && usualStep > 25 * DAY;
const rates = series.rate.map((rate) => (yearly ? rate * 365.25 : rate));
const ratePeriod = yearly ? "year" : report.times === "numbers" ? "unit of time" : "day";
const rateUnit = `${report.unit} per ${ratePeriod}`.trim();
const ratePlaces = Math.max(0, placesFor(median(rates.map(Math.abs))) - 1);
const spellRate = (i) => (rate) =>
  fixed(rate, spreads[i] < usualSpread / 100 && rate ? placesFor(Math.abs(rate)) : ratePlaces);

function verdict(i) {
  const limit = withUnit(brief(series.crossed_limit?.[i], 12)),
    date = when(series.crossing?.[i]);
  const early = series.earliest_crossing?.[i];
  const band = known(early)
    ? `The ${report.level}% band reaches the limit from ${when(early)}. `
    : "";
  const far = `If the forecast is continued, it reaches ${limit} on ${date}; so far ahead, that is only a guide.`;
  const final = series.final_value[i],
    [low, high] = report.limits;
  const none =
    final > (low ?? -Infinity) && final < (high ?? Infinity)
      ? `The model levels off at ${withUnit(spellValue(i)(final))}, within the limit.`
      : `The forecast does not reach the limit by ${when(series.searched_until?.[i])}.`;
  return {
    crossed: `The latest reading is past the limit. The readings first reached ${limit} on ${date}.`,
    expected: `The forecast reaches ${limit} on ${date}. ${band}`,
    possible: band + (known(series.crossing?.[i]) ? far : none),
    later: `The limit is not reached within the horizon. ${far}`,
    earlier: `The readings reached ${limit} on ${date}, but the latest is within the limit again.`,
    clear: none,
  }[stateOf(i)];
}

function trouble(i) {
  const status = report.statuses[i];
  if (status === "ok") return "";
  const outcome = series.replaced[i]
    ? `The forecast is that of ${report.fallback}, because`
    : known(series.forecast[i])
      ? `The forecast is ${status}:`
      : "There is no forecast:";
  return `${outcome} ${report.causes[status]}.`;
}

function keyFigures(i) {
  const spell = spellValue(i),
    value = (x) => withUnit(spell(x));
  const item = (name, figure, remark) =>
    html(
      "div",
      {},
      html("dt", {}, name),
      html("dd", {}, html("b", {}, figure), html("small", {}, remark)),
    );
  const band =
    known(series.lo[i]) && `${report.level}% band ${spell(series.lo[i])} to ${spell(series.hi[i])}`;
  return html(
    "dl",
    { class: "key" },
    item(
      `Latest reading, ${when(series.last_time[i])}`,
      value(series.last[i]),
      plural(series.readings[i], "reading"),
    ),
    item("Current rate", spellRate(i)(rates[i]), rateUnit),
    item(`Forecast for ${when(series.forecast_time[i])}`, value(series.forecast[i]), band),
    known(series.final_value[i]) &&
      item("Final value", value(series.final_value[i]), "where the model levels off"),
  );
}

function smallTable(title, heads, rows, remark) {
  return html(
    "div",
    {},
    html("h4", {}, title),
    html(
      "table",
      {},
      heads &&
        html(
          "thead",
          {},
          html(
            "tr",
            {},
            heads.map((head) => html("th", {}, head)),
          ),
        ),
      html(
        "tbody",
        {},
        rows.map((cells) =>
          html(
            "tr",
            {},
            cells.map((cell) => html("td", {}, cell)),
          ),
        ),
      ),
    ),
    remark && html("p", { class: "remark" }, remark),
  );
}

function forecastTable(i) {
  const { times, values, lo, hi } = report.ahead,
    spell = spellValue(i),
    rows = [];
  const stride = Math.ceil(report.steps / 12);
  for (let k = (i + 1) * report.steps - 1; k >= i * report.steps; k -= stride) {
    rows.unshift([when(times[k]), spell(values[k]), spell(lo[k]), spell(hi[k])]);
  }
  const remark = stride > 1 && `${rows.length} of the ${count(report.steps)} times are listed.`;
  return smallTable("Forecast", ["Time", "Value", "Low", "High"], rows, remark);
}

function backtestTable(i) {
  const rivals = [
    ["Naive", series.naive_mae[i]],
    ["Drift", series.drift_mae[i]],
  ];
  const errors = [[report.model_name, series.backtest_mae[i]], ...rivals];
  if (!known(errors[0][1])) {
    return smallTable("Backtest", null, [], "The model could not be tested on held-out readings.");
  }
  const least = Math.min(...errors.map(([, error]) => error).filter(known));
  const spell = (error) => fixed(error, Math.min(placesFor(least), placesFor(spreads[i]) + 2));
  const rows = errors.map((pair) =>
    [pair[0], spell(pair[1])].map((text) =>
      html("span", { class: pair[1] === least && "best" }, text),
    ),
  );
  const held =
    known(series.coverage[i]) &&
    `The band held ${percent(series.coverage[i], 0)} of the held-out readings.`;
  return smallTable("Backtest", ["Model", "Mean error"], rows, held);
}

function gradesTable(i) {
  return smallTable(
    "In-sample fit",
    null,
    [
      ["Mean relative error", percent(series.mape[i], 2)],
      ["Error grade", brief(series.error_grade[i])],
      ["Posterior ratio C", fixed(series.posterior_ratio[i], 3)],
      ["Small errors P", fixed(series.small_error_probability[i], 2)],
      ["Posterior grade", brief(series.grade[i])],
    ],
    "Grade 1 is best. A close fit is not forecast accuracy.",
  );
}

function parametersTable(i) {
  const all = report.params
    .map(([name, each]) => [name, each[i]])
    .filter(([, value]) => known(value));
  const isWeight = ([name]) => name.startsWith("weight_"),
    words = (name) => name.replaceAll("_", " ");
  const weights = all
    .filter(isWeight)
    .filter(([, share]) => share >= 0.005)
    .sort((a, b) => b[1] - a[1]);
  const rows = [
    ...weights.map(([name, share]) => [
      words(name.slice("weight_".length)),
      percent(100 * share, 0),
    ]),
    ...all.filter((pair) => !isWeight(pair)).map(([name, value]) => [words(name), brief(value)]),
  ];
  const remark = weights.length
    ? "Percentages are the weights of the ensemble's members."
    : !rows.length && "None.";
  return smallTable("Parameters", null, rows, remark);
}

function card(i, width) {
  const forecast = known(series.forecast[i]),
    own = forecast && !series.replaced[i];
  return html(
    "article",
    { id: `series-${i + 1}` },
    html(
      "div",
      { class: "bar" },
      html("h3", {}, nameOf(i)),
      stateOf(i) !== "ok" && badge(i),
      html("a", { href: "#overview" }, "↑ Overview"),
    ),
    html("p", { class: "verdict" }, [verdict(i), trouble(i)].filter(Boolean).join(" ")),
    series.readings[i] > 0 &&
      html("div", { class: "top" }, chart(i, width, spellValue(i)), keyFigures(i)),
    forecast &&
      html(
        "div",
        { class: "tables" },
        forecastTable(i),
        backtestTable(i),
        own && [gradesTable(i), parametersTable(i)],
      ),
  );
}
