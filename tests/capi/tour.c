/* Prints what every model and trainer makes of some seeded series, so that builds for different
 * CPUs can be compared. The first line names the instruction set; an argument chooses one. */
#include <greyfast.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 37, LONGEST = 24, H = 3, DRIVERS = 2, ROWS = 19 };

static double values[COUNT * LONGEST], times[COUNT * LONGEST], drivers[COUNT * LONGEST * DRIVERS];
static double future[COUNT * H * DRIVERS], out[COUNT * ROWS];
static int64_t offsets[COUNT + 1];
static uint8_t status[COUNT];

/* On [0, 1), and the same with any C library. */
static double uniform(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (double)(state >> 11) * 0x1p-53;
}

static void check(int code) {
  if (code == 0) return;
  fprintf(stderr, "%s\n", greyfast_last_error());
  exit(EXIT_FAILURE);
}

static void show(const char* family, int kind, int code, int width) {
  check(code);
  for (int i = 0; i < COUNT; ++i) {
    printf("%s %d %s", family, kind, greyfast_status_name(status[i]));
    for (int k = 0; k < width && status[i] <= GREYFAST_SUSPECT; ++k) {
      printf(" %.17g", out[i * width + k]);
    }
    printf("\n");
  }
}

static void make_data(void) {
  for (int i = 0; i < COUNT; ++i) {
    offsets[i + 1] = offsets[i] + 2 + i % (LONGEST - 1);
    double level = 5 + 100 * uniform();
    for (int64_t k = offsets[i]; k < offsets[i + 1]; ++k) {
      level *= 1 + 0.1 * uniform();
      values[k] = uniform() < 0.03 ? NAN : level;
      times[k] = (double)k + 0.5 * uniform();
    }
  }
  for (int k = 0; k < COUNT * LONGEST * DRIVERS; ++k) drivers[k] = 1 + uniform();
  for (int k = 0; k < COUNT * H * DRIVERS; ++k) future[k] = 1 + uniform();
}

static void show_forecasts(const greyfast_series* series) {
  show("auto", 1, greyfast_forecast_auto(1, series, H, out, status), H);
  show("auto", 4, greyfast_forecast_auto(4, series, H, out, status), H);

  greyfast_grey model;
  for (int kind = GREYFAST_GM11; kind <= GREYFAST_GMC1N; ++kind) {
    check(greyfast_grey_defaults(kind, &model));
    const int code =
        kind < GREYFAST_GM1N
            ? greyfast_forecast_grey(&model, series, H, out, status)
            : greyfast_forecast_driven(&model, series, DRIVERS, drivers, future, H, out, status);
    show("grey", kind, code, H);
  }

  greyfast_network network;
  check(greyfast_grey_defaults(GREYFAST_GM11, &model));
  check(greyfast_network_defaults(GREYFAST_GABP, 3, 1, &network));
  network.generations = 5;
  network.epochs = 20;
  show("hybrid", 0, greyfast_forecast_hybrid(&model, &network, 0, series, H, out, status), H);
}

static void show_networks(void) {
  const greyfast_tables X = {.values = drivers, .count = COUNT, .rows = ROWS};
  static double y[COUNT * ROWS];
  for (int row = 0; row < COUNT * ROWS; ++row) y[row] = drivers[2 * row] / drivers[2 * row + 1];

  greyfast_network network;
  int64_t weight_count, scaling_count;
  check(greyfast_network_defaults(GREYFAST_BP, DRIVERS, 1, &network));
  check(greyfast_network_size(&network, &weight_count, &scaling_count));
  double* const weights = malloc(COUNT * (size_t)(weight_count + scaling_count) * sizeof(double));
  double* const scaling = weights + COUNT * weight_count;
  network.epochs = 5;
  for (network.trainer = GREYFAST_SGD; network.trainer <= GREYFAST_BAYES; ++network.trainer) {
    check(greyfast_network_train(&network, &X, y, weights, scaling, status));
    const int code = greyfast_network_predict(&network, weights, scaling, &X, out, status);
    show("network", network.trainer, code, ROWS);
  }
  free(weights);
}

int main(int argc, char** argv) {
  const char* simd;
  check(greyfast_configure(2, argc > 1 ? argv[1] : NULL));
  check(greyfast_simd(&simd));
  printf("%s\n", simd);

  make_data();
  show_forecasts(&(greyfast_series){.values = values, .count = COUNT, .offsets = offsets});
  show_forecasts(
      &(greyfast_series){.values = values, .count = COUNT, .offsets = offsets, .times = times});
  show_networks();
}
