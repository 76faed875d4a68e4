"""Models and their fits, packed as the trees that `greyfast.saving` writes, and unpacked again."""
