# `make bench BENCH="ycsb --rounds 1"` passes rows and flags on: see `python3 -m bench --help`.
BENCH ?= core

.PHONY: bench bench-tools
bench: bench-tools
	python3 -m bench run $(BENCH)
	python3 -m bench publish

bench-tools: all
	scripts/need wrk openssl python3 python3-venv
	cmake --build build --target bench_no_work bench_pace
