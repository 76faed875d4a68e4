install_extras lint
"$bin/ruff" check .
"$bin/ruff" format --check .
"$bin/lint-imports" | tail -n 20
git ls-files '*.c' '*.h' '*.cpp' '*.hpp' | xargs "$bin/clang-format" --dry-run --Werror
