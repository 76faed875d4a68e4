// Each `on_` function tries a kind of calendar and, if it fits, turns the times into positions.
#include "calendars/search.hpp"

#include "calendars/months.hpp"

namespace greyfast::calendars {

namespace {

constexpr double kRounding = 1e-6;  // of a step, for times such as year + month / 12

// A few dates are strays if a gap that dwarfs the other dates' span parts them from those. Late
// ones need the longer gap, since a series may have been taken up again.
bool mark_strays(Schedule& s) {
  Index begin = 0, end = s.n;
  for (Index k = 1; k <= (s.n + 5) / 10; ++k) {
    const double others = real(s.n - 1 - k), early = s.gaps[k - 1], late = s.gaps[s.n - 1 - k];
    const double after = s.span() - s.x[k], before = s.x[s.n - 1 - k];
    if (early > after && early * others > kMostFill * after) begin = k;
    if (late > 8 * before && late * others > 8 * kMostFill * before) end = s.n - k;
  }
  if (end - begin == s.n) return false;
  std::fill(s.x, s.x + begin, std::nan(""));
  std::fill(s.x + end, s.x + s.n, std::nan(""));
  return true;
}

// A short schedule has a calendar only if many gaps are like the shortest, or most are like their
// neighbours and like those gaps' mean. That settles most uneven ones at a glance.
bool looks_regular(const Schedule& s) {
  if (s.n >= kFew) return true;
  const Index count = s.n - 1;
  const double* const gaps = s.gaps.data();
  const double shortest = 1.05 * s.least_gap;
  double length = 0;  // of the pairs that are alike
  Index pairs = 0, near = gaps[0] < shortest;
  for (Index k = 1; k < count; ++k) {
    const double both = gaps[k] + gaps[k - 1];
    const bool alike = std::abs(gaps[k] - gaps[k - 1]) <= 0.21 * both;
    pairs += alike;
    length += both * alike;
    near += gaps[k] < shortest;
  }
  if (near >= lesser(4, s.n / 2)) return true;
  if (5 * pairs < 3 * (count - 1)) return false;

  const double usual = length / real(2 * pairs);
  near = 0;
  for (Index k = 0; k < count; ++k) near += std::abs(gaps[k] - usual) <= 0.25 * usual;
  return 4 * near >= 3 * count;
}

bool on_exact(Schedule& s) {
  const double slots = nearest(s.span() / s.least_gap), step = s.span() / slots;
  if (!(slots <= kMostFill * real(s.n))) return false;
  for (Index k = 1; k < s.n; ++k) {
    s.slots[k] = nearest(s.x[k] / step);
    if (std::abs(s.x[k] / step - s.slots[k]) > kRounding) return false;
  }
  if (!s.follows(step)) return false;
  // A clock that has gained next to nothing in all that time was meant to keep a round step.
  for (int k = 1; s.day > 0 && k < kClockUnits; ++k) {
    const double unit = round_unit(s.day, step, k), round = nearest(step / unit) * unit;
    if (round == step) break;
    if (std::abs(round - step) * slots > 2e-3 * std::min(unit, step)) continue;
    return s.settle_on(fit_phase(s.x, s.n, round, kTolerance, 0, s.scratch.data()));
  }
  std::copy_n(s.slots.data() + 1, s.n - 1, s.x + 1);
  s.found.spacing = slots == real(s.n - 1) ? kEven : kGappy;
  s.found.step = step;
  return true;
}

// For a logger that was restarted, or a survey that moved to another day: the latest phase.
Fit fit_shifted(Schedule& s, double step) {
  Fit fit;
  for (Index k = 0, begin = 0, shifts = 0; k < s.n; ++k) {
    const bool last = k == s.n - 1;
    if (!last && !Schedule::is_odd(s.gaps[k] / step)) continue;
    if (last ? s.n - begin < 4 : ++shifts > s.strays) return {};
    fit = fit_phase(s.x + begin, k + 1 - begin, step, s.n < kFew ? 0.03 : 0.1, 0, s.scratch.data());
    if (!fit) break;
    begin = k + 1;
  }
  return fit;
}

struct Choice {
  Fit fit;
  Index months = 0;
};

// The roundest step near `guess` that fits, unless a less round one is all but exact.
Choice choose(Schedule& s, double guess) {
  const double estimate = s.estimate_step(guess);
  Choice best;
  if (!(estimate > 0)) return best;
  const auto off = [&](double step) { return std::abs(step / estimate - 1); };
  if (const double month = kMeanMonth * s.day; s.search.dates) {
    Index months = whole(nearest(estimate / month)), first;
    if (off(real(months) * month) < 0.08) best = {fit_months(s, months, first), months};
  }
  double tried = 0;
  const auto offer = [&](double step) {
    if (step == tried || !(off(step) < 0.08) || best.fit.scatter <= 1e-3) return;
    Fit fit = s.fit(tried = step);
    if (!fit && !best.fit && s.strays > 0 && off(step) < 0.01) fit = fit_shifted(s, step);
    if (!best.fit || fit.scatter < std::min(0.002, best.fit.scatter / 4)) best = {fit, 0};
  };
  if (s.day == 0 && estimate < 1) offer(1 / nearest(1 / estimate));  // as months are of years
  const double one = s.day > 0 ? s.day : 1, finest = s.in_whole(one) ? one : 0;
  for (int k = 0; k < kUnits; ++k) {
    const double unit = round_unit(s.day, estimate, k);
    if (unit < finest || (unit < estimate / 100 && unit != one)) break;
    offer(nearest(estimate / unit) * unit);
  }
  if (s.n >= 2 * kFew) offer(estimate);
  return best;
}

bool on_step(Schedule& s, double step) {
  const Fit fit = s.least_gap >= 0.7 * step ? s.fit(step) : Fit{};
  return fit && s.settle_on(fit);
}

// The same few of each `period` slots, as with Mondays and Thursdays, or 8:00 and 17:00.
bool on_pattern(Schedule& s, double unit, int period) {
  const Fit fit = s.least_gap >= 0.7 * unit ? s.fit(unit) : Fit{};
  if (!fit) return false;
  bool used[24] = {};
  for (Index k = 0; k < s.n; ++k) {
    used[modulo(whole(nearest((s.x[k] - fit.phase) / unit)), period)] = true;
  }
  const Index open = std::count(used, used + period, true);
  const double slots = real(open) * s.span() / unit / period;
  return open >= 2 && s.n >= 4 * open && real(s.n) >= 0.7 * slots && s.settle_on(fit);
}

bool on_inexact(Schedule& s) {
  const double median = s.ranked_gap((s.n - 2) / 2);
  Choice choice = choose(s, median);
  if (!choice.fit && (s.n >= kFew || s.follows(s.least_gap))) {  // perhaps most slots are empty
    if (const double low = s.ranked_gap(s.n / 10); low < 0.8 * median) choice = choose(s, low);
  }
  if (choice.fit.scatter > 0.03 && s.search.dates && s.n >= 8 && median < 6.5 * s.day) {
    if (median < 0.9 * s.day ? on_pattern(s, s.day / 24, 24) : on_pattern(s, s.day, 7)) return true;
  }
  return choice.fit && (choice.months ? on_months(s, choice.months) : s.settle_on(choice.fit));
}

// The times are known to follow a calendar, so the plainest one that holds them will do.
bool on_sparse(Schedule& s) {
  if (const double step = s.search.step; step > 0) {
    if (!s.search.month_day) return on_step(s, step);
    return s.least_gap >= 20 * s.day * step && on_months(s, whole(step));
  }
  if (on_exact_months(s) || (s.n >= 4 && on_exact(s))) return true;
  if (s.day == 0) return (s.in_whole(1) && on_step(s, 1)) || on_exact(s) || on_inexact(s);
  const bool weekly = s.n >= 3 && s.in_whole(7 * s.day);
  return on_step(s, weekly ? 7 * s.day : s.day) || on_inexact(s) || on_step(s, s.day / 24);
}

bool on_calendar(Schedule& s) {
  if (s.search.sparse) return on_sparse(s);
  return on_exact_months(s) || (looks_regular(s) && (on_exact(s) || on_inexact(s)));
}

Calendar read(Schedule& s) {
  if (s.n < 2) return {kEven, kNotMonthly, false, s.search.dates ? s.day : 1};
  const bool finite = std::isfinite(s.span());
  if (finite && !s.search.keep_all && mark_strays(s)) return {kStrays};
  if (finite && on_calendar(s)) return s.found;
  const double step = s.span() / real(s.n - 1), rate = 1 / step;
  const bool tiny = std::isinf(rate);  // a step that has no reciprocal
  for (Index k = 1; k < s.n - 1; ++k) {
    s.x[k] = tiny ? s.x[k] / s.span() * real(s.n - 1) : s.x[k] * rate;
  }
  s.x[s.n - 1] = real(s.n - 1);
  return {kUneven, kNotMonthly, false, step};
}

}  // namespace

}  // namespace greyfast::calendars

void greyfast::find_calendars(Task& task, Panel<const Index> ticks, Search search,
                              Span<double> positions, Calendars found) {
  calendars::Schedule schedule(search);
  for (Index i = task.begin; i < task.end; ++i) {
    calendars::Calendar calendar;
    if (const Index n = ticks.length(i)) {
      schedule.load(ticks[i], n, &positions[ticks.start(i)]);
      calendar = calendars::read(schedule);
    }
    found.spacing[i] = calendar.spacing;
    found.month_day[i] = calendar.month_day;
    found.eve[i] = calendar.eve;
    found.step[i] = calendar.step;
    found.late[i] = calendar.late;
    found.misfit[i] = calendar.misfit;
  }
}
