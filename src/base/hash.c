#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(Slice bytes)
{
#ifdef __x86_64__
    if (bytes.length > XXH3_MIDSIZE_MAX && __builtin_cpu_supports("avx2")) {
        return hash_bytes_wide(bytes);
    }
#endif
    return XXH3_64bits(bytes.length ? bytes.data : "", bytes.length);
}
