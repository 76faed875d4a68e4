# The network's training runs, and writes weights of the size that the kernels read.
corpus=../shared/corpus/train
if [[ -d $corpus ]]; then
  install_extras training
  "$bin/python" -m training "$corpus" --rounds 1 --batches 2 --output "$scratch/weights.bin"
  test "$(wc -c <"$scratch/weights.bin")" = "$(wc -c <python/greyfast/kernels/autogrey_weights.bin)"
else
  echo "skipped: the corpus is not at $corpus"
fi
