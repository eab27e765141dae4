#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(Slice bytes)
{
    return XXH3_64bits(bytes.length ? bytes.data : "", bytes.length);
}
