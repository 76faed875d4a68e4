#include "bindings/launch.hpp"

GREYFAST_TUPLE_CASTER(History, value.series, value.cycles, value.readings, value.steps);
GREYFAST_TUPLE_CASTER(Choices, value.weights, value.low, value.high);
GREYFAST_TUPLE_CASTER(Outlook, value.forecast, value.tails, value.bands, value.status);
GREYFAST_TUPLE_CASTER(Insight, value.facts, value.fitted, value.marks, value.expected);

namespace greyfast::bindings {

namespace {

Index size_of(const Panel<const double>& panel) { return panel.start(panel.count); }

void check(const History& history) {
  const Index count = history.series.count;
  require(has_shape(history.cycles, 1, kMostCycles) ||
          has_shape(history.cycles, count, kMostCycles));
  require(history.readings.count == 0 ||
          (history.readings.count == count && history.steps.size == size_of(history.readings)));
}

}  // namespace

void bind_autogrey(py::module_& module) {
  module.def("autogrey", [](Launch launch, History history, Choices choices, Outlook out,
                            Insight insight) {
    const Index count = history.series.count, h = out.forecast.columns;
    const Index readings = size_of(history.readings.count ? history.readings : history.series);
    check(history);
    require(choices.weights.size == 0 || choices.weights.size == net::kWeights);
    require(out.forecast.rows == count && out.status.size == count);
    require(out.bands.size == 2 * out.tails.size * count * h);
    require(empty_or_has_shape(insight.facts, count, fact::kCount));
    require(insight.fitted.size == 0 || insight.fitted.size == size_of(history.series));
    require(insight.marks.size == 0 || insight.marks.size == readings);
    require(insight.expected.size == insight.marks.size);
    launch(launch.lanes().autogrey, count, history, choices, out, insight);
  });

  module.def("autogrey_lessons",
             [](Launch launch, History history, Span<const Index> steps, Matrix<double> lessons) {
               const Index count = history.series.count;
               check(history);
               require(steps.size > 0 && all_within(steps, 10'000));
               require(has_shape(lessons, count, net::kAllTraits + steps.size * net::kLessonStep));
               for (Index i = 0; i < count; ++i)
                 require(history.series.length(i) >= net::kFewestReadings);
               launch(launch.lanes().autogrey_lessons, count, history, steps, lessons);
             });
}

}  // namespace greyfast::bindings
