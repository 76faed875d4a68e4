# What the steps share. They run in the project's root, and build under $scratch.
bin=$PWD/.venv/bin
library=$scratch/prefix/lib/libgreyfast.so
export PIP_DISABLE_PIP_VERSION_CHECK=1

# Prints the items of a Python expression over `toml`, which holds pyproject.toml.
from_pyproject() {
  "$bin/python" -c "import tomllib
toml = tomllib.load(open('pyproject.toml', 'rb'))
print(*$1, sep='\n')"
}

# Installs what these extras need, without building the core again.
install_extras() {
  for name; do from_pyproject "toml['project']['optional-dependencies']['$name']"; done |
    grep -v '^greyfast\[' >"$scratch/extras.txt"
  "$bin/pip" install -q -r "$scratch/extras.txt"
}

# build NAME OPTION...: builds in $scratch/NAME, with the oldest CMake that the project allows.
build() {
  local folder=$scratch/$1 needs=$scratch/needs
  shift
  if [[ ! -d $needs ]]; then
    "$bin/pip" install -q --no-deps --target "$needs" \
      -r <(from_pyproject "toml['build-system']['requires']")
  fi
  /usr/bin/cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DGREYFAST_WERROR=ON \
    -DXSIMD_INCLUDE_DIR="$needs/pythran" "$@"
  /usr/bin/cmake --build "$folder"
}

# test_checked NAME RUNTIME SANITIZERS ARGUMENT...: runs pytest on an instrumented core and C
# library. With forced inlining they would take many minutes to build, so that is defined away,
# which is safe with a single instruction set.
test_checked() {
  local folder=$scratch/$1
  local flags="-O1 -gline-tables-only -fsanitize=$3 -fno-sanitize-recover=all -Dalways_inline=unused"
  CXX=clang++ build "$1" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$flags" -DGREYFAST_SIMD=avx2 \
    -DGREYFAST_C_API=ON -DPython_EXECUTABLE="$bin/python" \
    -Dpybind11_DIR="$scratch/needs/pybind11/share/cmake/pybind11"
  cp -r python/greyfast "$folder"
  cp "$folder"/_core*.so "$folder/greyfast"
  # A report goes to the real standard error, and would be lost if pytest captured that.
  LD_PRELOAD=$2 PYTHONPATH=$folder GREYFAST_LIBRARY=$folder/cpp/capi/libgreyfast.so \
    "$bin/pytest" -q --capture=sys "${@:4}"
}

# link_tour COMPILER FOLDER: builds FOLDER/tour against the C library in FOLDER.
link_tour() {
  "$1" -std=c99 -pedantic -Wall -Wextra -Werror -ffp-contract=off -Icpp/capi/include \
    tests/capi/tour.c -L"$2" -Wl,-rpath,"$2" -lgreyfast -o "$2/tour"
}

# check_tour SET COMMAND...: the command must choose that instruction set, and print the numbers
# that this machine's own tour does.
check_tour() {
  "$scratch/c/cpp/capi/tour" | sed "1s/.*/$1/" >"$scratch/expected.txt"
  "${@:2}" >"$scratch/printed.txt"
  numdiff --relative-tolerance=1e-9 "$scratch/expected.txt" "$scratch/printed.txt"
}
