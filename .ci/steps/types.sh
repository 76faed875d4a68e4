# Strict mypy, with every library whose types it reads. pyproject.toml has it skip the others.
use_tools
"$bin/pip" install -q -r <(from_pyproject "toml['project']['dependencies']")
install_extras lint progress cli plot
"$bin/mypy"
