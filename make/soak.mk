#   make fuzz   each libFuzzer target in turn; FUZZERS="number partiql" FUZZ_SECONDS=60 narrows it
#   make soak   that, and the long forms of the tests in tests/soak/ and tests/linearizability/

FUZZ := build/fuzz
FUZZERS ?= $(patsubst tests/fuzz/%_fuzzer.c,%,$(wildcard tests/fuzz/*_fuzzer.c))
FUZZ_SECONDS ?= 600

.PHONY: fuzz

$(FUZZ)/build.ninja: | build-packages
	@scripts/need clang libclang-rt-dev
	CC=clang CXX=clang++ cmake -S . -B $(FUZZ) -G Ninja -DCMAKE_C_FLAGS=-Wno-error=missing-field-initializers \
		-DSTATOR_SANITIZE=address,undefined,fuzzer-no-link

# An input that fails is left in $(FUZZ). Give it to the fuzzer as an argument to see it again.
fuzz: $(FUZZ)/build.ninja venv
	cmake --build $(FUZZ) --target fuzzers
	$(PYTHON) tests/fuzz/seed.py $(FUZZ)/corpus
	cd $(FUZZ) && for name in $(FUZZERS); do \
		./$${name}_fuzzer corpus/$$name -dict=corpus/dictionary -max_len=4096 -timeout=25 \
			-max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1 || exit 1; \
	done

.PHONY: linearizability
linearizability: build/linearizability

# Go comes as in clients.mk.
build/linearizability: $(wildcard tests/linearizability/*) | $(GO)
	cd tests/linearizability && CGO_ENABLED=0 $(GO) build -buildvcs=false -o $(abspath $@)
