/* hash.h: a fast hash for checksums and caches. It is stored, so it must never change. */
#pragma once
#include "base/slice.h"

uint64_t hash_bytes(Slice bytes);

/* For hash_bytes alone, which knows whether the processor can run it. */
uint64_t hash_bytes_wide(Slice bytes);
