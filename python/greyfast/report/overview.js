// The summary and the list of series. Only one page of the list is drawn, however long it is.

const PAGE = 25,
  MOST_PRINTED = 200,
  MOST_NAMED = 40;
const byId = (id) => document.getElementById(id);
const view = { state: null, search: "", column: null, falling: false, page: 0 };

const collator = new Intl.Collator(undefined, { numeric: true });
const figure = (name, remark, values, spell = spellValue) => ({
  name,
  remark,
  values,
  cell: (i) => spell(i)(values[i]),
});
const date = (name, remark, values) => figure(name, remark, values, () => when);

const anyAmiss = everySeries.some((i) => stateOf(i) !== "ok");
const isGuide = (i) => ["possible", "later"].includes(stateOf(i));

const COLUMNS = [
  {
    name: "Series",
    text: true,
    cell: link,
    compare: (a, b) => collator.compare(report.ids[a], report.ids[b]),
  },
  anyAmiss && { name: "State", text: true, cell: badge, compare: (a, b) => a - b },
  limited && {
    ...date("Crossing", "of the limit", series.crossing),
    cell: (i) => html("span", { class: isGuide(i) && "guide" }, when(series.crossing[i])),
  },
  { name: "Trend", text: true, cell: trace },
  new Set(series.last_time).size > 1 && date("Last read", "", series.last_time),
  figure("Latest", report.unit, series.last),
  figure("Rate", rateUnit, rates, spellRate),
  figure("Forecast", "end of horizon", series.forecast),
  series.final_value.some(known) && figure("Final value", report.unit, series.final_value),
].filter(Boolean);

function link(i) {
  const onclick = (event) => {
    event.preventDefault();
    if (!listed().includes(i))
      Object.assign(view, { state: null, search: (byId("search").value = "") });
    change({ page: Math.floor(listed().indexOf(i) / PAGE) });
    byId(`series-${i + 1}`).scrollIntoView();
  };
  return html("a", { href: `#series-${i + 1}`, onclick }, nameOf(i));
}

function listed() {
  const { state, search, column, falling } = view,
    sign = falling ? -1 : 1;
  const rows = everySeries.filter(
    (i) => (!state || stateOf(i) === state) && report.ids[i].toLowerCase().includes(search),
  );
  if (!column) return rows;
  if (column.compare) return rows.sort((a, b) => sign * column.compare(a, b));
  const values = column.values;
  return rows.sort(
    (a, b) => known(values[b]) - known(values[a]) || sign * (values[a] - values[b]) || 0,
  );
}

function change(changes) {
  Object.assign(view, { page: 0 }, changes);
  const rows = listed(),
    shown = rows.slice(view.page * PAGE, (view.page + 1) * PAGE);
  const room = document.querySelector("main").clientWidth;
  drawTiles();
  drawRows(shown);
  drawCards(shown, rows.length, innerWidth > 900 ? room - 266 : room - 26);
  for (const pager of document.querySelectorAll(".pager")) drawPager(pager, rows.length);
}

function drawTiles() {
  replace(
    byId("tiles"),
    anyAmiss &&
      Object.entries(STATES).map(([state, name]) => {
        const members = everySeries.filter((i) => stateOf(i) === state).length,
          chosen = view.state === state;
        const onclick = () => change({ state: chosen ? null : state });
        return (
          (members > 0 || ["crossed", "expected"].includes(state)) &&
          html(
            "button",
            { class: state, disabled: !members, "aria-pressed": String(chosen), onclick },
            html("b", {}, count(members)),
            name,
          )
        );
      }),
  );
}

function drawRows(rows) {
  const head = (column) => {
    const chosen = view.column === column;
    const onclick = () =>
      change({ column: chosen && view.falling ? null : column, falling: chosen && !view.falling });
    return html(
      "th",
      {
        class: column.text ? "text" : false,
        "aria-sort": chosen && (view.falling ? "descending" : "ascending"),
      },
      html("button", { onclick, disabled: !(column.values || column.compare) }, column.name),
      html("small", {}, column.remark),
    );
  };
  const row = (i) =>
    html(
      "tr",
      {},
      COLUMNS.map((column) => html("td", { class: column.text ? "text" : false }, column.cell(i))),
    );
  replace(byId("rows").tHead, html("tr", {}, COLUMNS.map(head)));
  replace(
    byId("rows").tBodies[0],
    rows.length
      ? rows.map(row)
      : html("tr", {}, html("td", { colspan: COLUMNS.length }, "No series matches.")),
  );
  const order = view.column
    ? `by ${view.column.name.toLowerCase()}`
    : limited
      ? "highest risk first"
      : "fastest moving first";
  const filters = [
    view.state && `only “${STATES[view.state]}”`,
    view.search && `only names with “${view.search}”`,
  ];
  replace(byId("order"), [order, ...filters].filter(Boolean).join(", "));
}

function drawCards(rows, total, width) {
  replace(
    byId("cards"),
    rows.map((i) => card(i, width)),
  );
  replace(
    byId("detailed"),
    rows.length < total && `${count(rows.length)} of the ${count(total)} listed`,
  );
}

function drawPager(pager, total) {
  const first = view.page * PAGE,
    end = Math.min(first + PAGE, total);
  const turn = (text, by, disabled) => {
    const onclick = () => {
      change({ page: view.page + by });
      pager.parentNode.scrollIntoView({
        block: pager.parentNode.id === "details" ? "start" : "nearest",
      });
    };
    return html("button", { disabled, onclick }, text);
  };
  replace(
    pager,
    total > PAGE && [
      html("small", {}, `${count(first + 1)} to ${count(end)} of ${count(total)}`),
      turn("Previous", -1, first === 0),
      turn("Next", 1, end === total),
    ],
  );
}

function headline() {
  const total = everySeries.length;
  const having = (state) => everySeries.filter((i) => stateOf(i) === state);
  const are = (n) => (n === 1 ? "is" : "are");
  const lost = series.forecast.filter((value) => !known(value)).length;
  const missing = lost > 0 && ` ${count(lost)} of the series could not be forecast.`;
  if (!limited) {
    const rate = `, at ${spellRate(0)(rates[0])} ${rateUnit}.`;
    return [known(rates[0]) && ["The fastest moving series is ", link(0), rate], missing];
  }

  const crossed = having("crossed").length;
  const expected = having("expected");
  const share = total === 1 ? "The" : crossed ? `${count(crossed)} of ${count(total)}` : "No";
  const now = `${share} series ${are(crossed || 1)} ${total === 1 && !crossed ? "within" : "past"} the limit.`;
  const soon = expected.length
    ? [
        ` ${count(expected.length)} ${crossed ? "more " : ""}${are(expected.length)} forecast to reach it`,
        ` within the horizon${expected.length > 1 ? ", the first being" : ":"} `,
        link(expected[0]),
        `, on ${when(series.crossing[expected[0]])}.`,
      ]
    : crossed + lost < total &&
      ` No ${crossed ? "other " : ""}forecast reaches it within the horizon.`;
  return [html("b", {}, now), soon, missing];
}

function drawFailures() {
  const groups = new Map();
  for (const i of everySeries.filter(trouble)) {
    if (!groups.has(trouble(i))) groups.set(trouble(i), []);
    groups.get(trouble(i)).push(i);
  }
  for (const [cause, members] of groups) {
    const rest = members.slice(MOST_NAMED),
      more = html("p");
    const ontoggle = () =>
      replace(
        more,
        rest.map((i) => [link(i), " "]),
      );
    byId("failures").append(
      html(
        "div",
        { class: "cause" },
        html("p", {}, html("b", {}, `${count(members.length)} series. `), cause),
        html(
          "p",
          {},
          members.slice(0, MOST_NAMED).map((i) => [link(i), " "]),
        ),
        rest.length > 0 &&
          html("details", { ontoggle }, html("summary", {}, `${count(rest.length)} more`), more),
      ),
    );
  }
  byId("failures").hidden = groups.size === 0;
}

function drawFacts() {
  const period = (times) => [...new Set(extent(times).map(when))].join(" to ");
  const entries = (pairs) =>
    pairs
      .filter(Boolean)
      .map(([name, text]) => html("div", {}, html("dt", {}, name), html("dd", {}, text)));
  const sides = report.limits.map(
    (limit, high) => known(limit) && `${withUnit(brief(limit, 12))} or ${high ? "above" : "below"}`,
  );
  replace(
    byId("facts"),
    entries([
      ["Series", count(everySeries.length)],
      ["Readings", period(report.readings.times)],
      ["Forecast to", period(series.forecast_time)],
      limited && ["Limit", sides.filter(Boolean).join(", and ")],
      ["Model", report.model],
    ]),
  );
  replace(byId("notes"), entries(report.notes));
}

byId("search").oninput = (event) => change({ search: event.target.value.trim().toLowerCase() });
byId("print").onclick = () => print();
addEventListener("afterprint", () => change({ page: view.page }));
addEventListener("beforeprint", () => {
  const rows = listed();
  drawRows(rows);
  drawCards(rows.slice(0, MOST_PRINTED), rows.length, 800);
});

drawFacts();
replace(byId("headline"), headline());
drawFailures();
change({});
