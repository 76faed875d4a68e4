// Calendars of months, quarters and years.
#pragma once

#include <numeric>

#include "calendars/schedule.hpp"

namespace greyfast::calendars {

// Which day of each month a schedule's dates are due on.
struct Due {
  int month_day;
  Index votes;  // how many of the dates fall on it
  bool eve;     // whether they come the evening before, as a zone's midnights may in UTC
  double zero;  // the time at which the first date is due, as x counts
};

inline Index first_date(const Schedule& s) { return divide_down(s.first_tick, s.search.day); }

// A date is the whole days since `zero`, after adding `lead` of a day.
inline Due vote(const Schedule& s, double zero, double lead, bool eve) {
  Index votes[kLastWeekday + 1] = {};
  for (Index k = 0; k < s.n; ++k) {
    const Index day = first_date(s) + rounded_down((s.x[k] - zero) / s.day + lead);
    const Index month = month_of(day), own = day - first_day(month) + 1;
    const Index last = day + 1 == first_day(month + 1) ? Index{kMonthEnd} : own;
    for (Index month_day = own; month_day <= last; ++month_day) ++votes[month_day];
    if (own <= 3) votes[kFirstWeekday] += day == day_in(month, kFirstWeekday);
    if (own >= 26) votes[kLastWeekday] += day == day_in(month, kLastWeekday);
  }
  int best = kMonthEnd;
  for (int month_day = kMonthEnd; month_day > 0; --month_day) {
    if (votes[month_day] > votes[best]) best = month_day;
  }
  for (const int month_day : {kFirstWeekday, kLastWeekday}) {
    if (votes[month_day] + (month_day == s.search.month_day) > votes[best]) best = month_day;
  }
  return {best, votes[best], eve, zero};
}

// The day that most dates fall on, at the `time` of day that they share, which may be NaN.
inline Due usual_day(const Schedule& s, double time) {
  if (std::isnan(time)) return vote(s, -s.start(), 0, false);
  const Due same_day = vote(s, time, 0.5, false);
  if (same_day.votes == s.n || s.start() + time < 0.4 * s.day || s.n < 4) return same_day;
  const Due next_day = vote(s, time - s.day, 0.5, true);
  return next_day.votes > same_day.votes ? next_day : same_day;
}

// Each time belongs to the month that s.slots counts from `first`.
inline bool settle_in_months(Schedule& s, Index first, Index step, const Due& due) {
  const auto time_in = [&](double month) {
    return due.zero + real(day_in(first + whole(month), due.month_day) - first_date(s)) * s.day;
  };
  const double last = s.span();
  for (Index k = 0; k < s.n; ++k) {
    s.x[k] = (s.slots[k] + (s.x[k] - time_in(s.slots[k])) / (kMeanMonth * s.day)) / real(step);
  }
  s.found.month_day = static_cast<std::uint8_t>(due.month_day);
  s.found.eve = due.eve;
  s.found.step = real(step);
  s.found.late = last - time_in(last_slot(s.x, s.n) * real(step));
  s.found.misfit = settle(s.x, s.n, s.found.spacing);
  return true;
}

// Dates that all fall on one day of their months need not be in successive ones.
inline bool on_exact_months(Schedule& s) {
  if (!s.search.dates || s.least_gap < 25 * s.day) return false;
  for (Index k = 0; k < lesser(4, s.n - 1); ++k) {  // a glance spares most schedules the vote
    const double months = s.gaps[k] / (kMeanMonth * s.day);
    if (std::abs(months - nearest(months)) > 0.22) return false;
  }
  const double time = s.time_of_day();
  const Due due = usual_day(s, time);
  if (due.votes < s.n || (std::isnan(time) && s.n < 4)) return false;
  const auto month = [&](Index k) {
    const double days = (s.x[k] - due.zero) / s.day + (std::isnan(time) ? 0 : 0.5);
    return month_of(first_date(s) + rounded_down(days));
  };
  const Index first = month(0);
  Index step = 0;
  for (Index k = 0; k < s.n; ++k) {
    s.slots[k] = real(month(k) - first);
    if (step != 1) step = std::gcd(step, whole(s.slots[k]));
  }
  if (!s.search.sparse && s.slots[s.n - 1] > kMostFill * real(s.n * step)) return false;
  return settle_in_months(s, first, step, due);
}

// Leaves each time's month in s.slots, counted from `first`. The fit is in days, and its phase is
// since the start of that month.
inline Fit fit_months(Schedule& s, Index step, Index& first) {
  const double length = real(step) * kMeanMonth;
  // A month starts up to two days from where months of equal length would.
  const Fit rough =
      fit_phase(s.x, s.n, length * s.day, s.tolerance + 2 / length, s.strays, s.scratch.data());
  if (!rough) return {};
  const double some_day = (rough.phase + s.start()) / s.day;
  first =
      month_of(first_date(s) + whole(nearest(some_day)) + 4);  // late days count back from its end
  for (Index k = 0; k < s.n; ++k) {
    s.slots[k] = nearest((s.x[k] - rough.phase) / (length * s.day)) * real(step);
    const Index month_start = first_day(first + whole(s.slots[k])) - first_date(s);
    s.evened[k] = (s.x[k] + s.start()) / s.day - real(month_start) + s.slots[k] * kMeanMonth;
  }
  Fit fit = fit_phase(s.evened.data(), s.n, length, s.tolerance, s.strays, s.scratch.data());
  fit.phase -= nearest((fit.phase - 12) / length) * length;
  return fit;
}

inline bool on_months(Schedule& s, Index step) {
  Index first = 0;
  const Fit fit = fit_months(s, step, first);
  if (!fit) return false;
  const double time = s.time_of_day();
  Due due = usual_day(s, time);
  const double phase = fit.phase - (due.zero + s.start()) / s.day;
  if (real(due.votes) <= (std::isnan(time) ? 0.8 : 0.5) * real(s.n)) {
    // People aim for a month's start, end or middle before any other day.
    double day = nearest(phase);
    for (const double aim : {14.0, 30.0, phase < -0.5 ? -1.0 : 0.0}) {
      if (std::abs(aim - phase) <= fit.slack) day = aim;
    }
    due.month_day = static_cast<int>(std::clamp(day < 0 ? 32 + day : day + 1, 1.0, 31.0));
  }
  const double early = real(first_day(first) - day_in(first, due.month_day)) + phase;
  return settle_in_months(s, first + whole(nearest(early / kMeanMonth)), step, due);
}

}  // namespace greyfast::calendars
