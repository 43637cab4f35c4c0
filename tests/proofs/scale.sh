# Time and memory are linear up to 10 million points; over 2^32 entries are counted and streamed.
build_command
need python3 time
python3 tests/proofs/scale.py $build_dir/nearcell "$@"
