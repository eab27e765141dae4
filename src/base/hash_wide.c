/* The same hash with AVX2, which halves the cost of checking a record. A file of its own, since
 * xxHash picks its instructions when it is compiled. */
#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes_wide(Slice bytes)
{
    return XXH3_64bits(bytes.data, bytes.length);
}
