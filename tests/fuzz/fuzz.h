/* fuzz.h: what the fuzzers share. A fuzzer reports a fault by aborting. */
#pragma once
#include "support/sample.h"

#include <assert.h>

/* libFuzzer's names. */
/* NOLINTBEGIN(readability-identifier-naming) */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
/* NOLINTEND(readability-identifier-naming) */

/* Sends the script to the sample database. Every answer must be JSON, and none a server's error.
 * What it writes is checked, and is gone before the next script. */
void fuzz_script(Slice script);

/* Whether the text could have come out of a JSON string. */
bool is_utf8(Slice text);
