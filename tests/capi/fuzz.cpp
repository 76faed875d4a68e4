// A libFuzzer target: any options and any data give a refusal or, for each series, finite numbers
// or a named failure. Every buffer has its exact size, so that AddressSanitizer sees an overrun.
#include <fuzzer/FuzzedDataProvider.h>
#include <greyfast.h>

#include <cassert>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

namespace {

using Numbers = std::vector<double>;
using Statuses = std::vector<std::uint8_t>;

class Source {
 public:
  Source(const std::uint8_t* data, std::size_t size) : bytes_(data, size) {}

  int pick(int low, int high) { return bytes_.ConsumeIntegralInRange(low, high); }

  // Small enough to keep a run short, or else far out of range.
  std::int64_t whole(int low, int high) {
    using Limits = std::numeric_limits<std::int64_t>;
    constexpr std::int64_t kWild[] = {-1, 0, Limits::min(), Limits::max(), std::int64_t{1} << 32};
    return pick(0, 31) == 31 ? bytes_.PickValueInArray(kWild) : pick(low, high);
  }

  double number(double usual) {
    constexpr double kEdges[] = {NAN, INFINITY, -INFINITY, 0, 1, -1, 1.7e308, -1.7e308, 5e-324};
    switch (pick(0, 15)) {
      case 12: return bytes_.PickValueInArray(kEdges);
      case 13: return pick(-8, 8) / 4.0;
      case 14: return std::ldexp(usual, pick(-1100, 1100));
      case 15: {
        const auto bits = bytes_.ConsumeIntegral<std::uint64_t>();
        std::memcpy(&usual, &bits, sizeof usual);
      }
    }
    return usual;
  }

  // A rising line with faults in it.
  Numbers numbers(std::int64_t size) {
    const double start = number(1), step = number(1), wobble = pick(0, 3) * 0.1 * step;
    Numbers line(size);
    for (std::int64_t k = 0; k < size; ++k) line[k] = number(start + k * step + k * k % 7 * wobble);
    return line;
  }

  greyfast_grey grey() {
    return {pick(0, 12), pick(0, 1), number(0.5), number(0.7),
            number(0.7), number(1),  whole(0, 4), pick(0, 1)};
  }

  greyfast_network network() {
    greyfast_network n;
    greyfast_network_defaults(pick(0, 1), pick(1, 6), pick(1, 2), &n);
    for (int l = pick(0, 2); l >= 0; --l) n.hidden[l] = whole(1, 9);
    n.restarts = whole(1, 3);
    for (std::int32_t* option : {&n.activation, &n.output, &n.init, &n.scale}) *option = pick(0, 2);
    n.trainer = pick(0, 6);
    n.float32 = pick(0, 1);
    n.epochs = whole(0, 8);
    n.generations = whole(0, 2);
    n.population = whole(2, 20);
    n.seed = pick(0, 255);
    for (double* option :
         {&n.learning_rate, &n.momentum, &n.goal, &n.validation, &n.noise, &n.mutation}) {
      *option = number(*option);
    }
    return n;
  }

 private:
  FuzzedDataProvider bytes_;
};

// Series or tables, of one length or of many.
struct Layout {
  std::int64_t count, length;
  std::vector<std::int64_t> bounds;
  const std::int64_t* offsets = nullptr;

  explicit Layout(Source& source) : count(source.pick(0, 19)), length(source.pick(0, 20)) {
    const bool ragged = source.pick(0, 1);
    const int longest = count < 3 ? 140 : 16;  // the kernels change their method past 128
    bounds.push_back(ragged ? source.pick(0, 2) : 0);
    for (int i = 0; i < count; ++i) {
      bounds.push_back(bounds.back() + (ragged ? source.pick(0, longest) : length));
    }
    if (ragged) offsets = bounds.data();
  }
};

void check_results(std::uint8_t status, const double* begin, const double* end) {
  assert(std::strcmp(greyfast_status_name(status), "unknown") != 0);
  for (; begin < end; ++begin) {
    assert(status <= GREYFAST_SUSPECT || status == GREYFAST_DOUBTFUL ? std::isfinite(*begin)
                                                                     : std::isnan(*begin));
  }
}

void forecast(Source& source, int function) {
  const Layout layout(source);
  const std::int64_t size = layout.bounds.back(), h = source.pick(0, 11);
  const greyfast_grey model = source.grey();
  const greyfast_network network = source.network();
  const Numbers times = source.numbers(source.pick(0, 1) * size), values = source.numbers(size);
  const greyfast_series series{values.data(), layout.count, layout.length, layout.offsets,
                               times.data()};
  Numbers out(layout.count * h);
  Statuses status(layout.count, 255);

  int code;
  if (function == 0) {
    code = greyfast_forecast_grey(&model, &series, h, out.data(), status.data());
  } else if (function == 1) {
    code = greyfast_forecast_auto(source.whole(1, 13), &series, h, out.data(), status.data());
  } else if (function == 2) {
    const int width = source.pick(0, 4);
    const Numbers X = source.numbers(size * width), future = source.numbers(out.size() * width);
    code = greyfast_forecast_driven(&model, &series, width, X.data(), future.data(), h, out.data(),
                                    status.data());
  } else {
    code = greyfast_forecast_hybrid(&model, &network, source.pick(0, 3), &series, h, out.data(),
                                    status.data());
  }
  for (int i = 0; code == 0 && i < layout.count; ++i) {
    check_results(status[i], out.data() + i * h, out.data() + (i + 1) * h);
  }
}

void train_and_predict(Source& source) {
  const Layout layout(source);
  const greyfast_network network = source.network();
  std::int64_t weight_count, scaling_count;
  if (greyfast_network_size(&network, &weight_count, &scaling_count) != 0) return;
  const std::int64_t rows = layout.bounds.back();
  const Numbers X = source.numbers(rows * network.inputs);
  const greyfast_tables tables{X.data(), layout.count, layout.length, layout.offsets};
  Numbers y = source.numbers(rows * network.outputs);
  Numbers weights(layout.count * weight_count), scaling(layout.count * scaling_count);
  Statuses status(layout.count, 255);

  if (greyfast_network_train(&network, &tables, y.data(), weights.data(), scaling.data(),
                             status.data()) == 0) {
    for (int i = 0; i < layout.count; ++i) {
      check_results(status[i], &weights[i * weight_count],
                    &weights[i * weight_count] + weight_count);
    }
  } else {
    weights = source.numbers(weights.size());
    scaling = source.numbers(scaling.size());
  }
  const int code = greyfast_network_predict(&network, weights.data(), scaling.data(), &tables,
                                            y.data(), status.data());
  for (int i = 0; code == 0 && i < layout.count; ++i) {
    check_results(status[i], y.data() + layout.bounds[i] * network.outputs,
                  y.data() + layout.bounds[i + 1] * network.outputs);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  greyfast_configure(1, nullptr);
  Source source(data, size);
  const int function = source.pick(0, 4);
  function < 4 ? forecast(source, function) : train_and_predict(source);
  return 0;
}
