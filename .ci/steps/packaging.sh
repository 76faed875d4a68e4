# Each way to install gives a package that does the main job outside the checkout.
export SKBUILD_CMAKE_DEFINE=GREYFAST_SIMD=sse2  # tests.sh has built the other sets
root=$PWD away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
python3 -m venv "$away/venv"
pip() { "$away/venv/bin/pip" -q "$@"; }

# check_install ENGINE SOURCE
check_install() (
  cd "$away"
  pip install --no-cache-dir --no-deps --force-reinstall "$2"
  venv/bin/python -I -W ignore::RuntimeWarning "$root/.ci/check_install.py" "$1"
)

"$bin/pip" install -q build cibuildwheel
"$bin/python" -m build --outdir "$away" >/dev/null  # makes the sdist, and the wheel from that
wheel=$(echo "$away"/*.whl)
pip install "$wheel[cli]"
check_install cpp "$wheel"
CXX=/nonexistent/c++ check_install numba "$away"/*.tar.gz
check_install cpp "git+file://$root"

for platform in linux macos windows; do
  "$bin/cibuildwheel" --config-file cibuildwheel.toml --platform $platform --print-build-identifiers
done
