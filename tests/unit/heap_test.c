#include "base/heap.h"
#include "support/test.h"

#define VALUES 50

static bool is_less(const void *a, const void *b)
{
    return *(const uint64_t *)a < *(const uint64_t *)b;
}

static uint64_t least_counted(const size_t counts[VALUES])
{
    uint64_t value = 0;
    while (value < VALUES && counts[value] == 0) {
        value++;
    }
    return value;
}

TEST(the_least_is_always_that_of_a_plain_count)
{
    Heap heap = {buffer_in(scope), sizeof(uint64_t), is_less};
    size_t counts[VALUES] = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < 20000; i++) {
        const uint64_t *least = heap_least(&heap);
        assert_int_equal(least ? *least : VALUES, least_counted(counts));
        uint64_t value = random_below(&seed, VALUES);
        bool grows = i % 4000 < 1000;
        bool removes = least && random_below(&seed, 4) >= (grows ? 3U : 1U);
        bool adds = !removes || random_below(&seed, 4) == 0;
        if (removes) {
            counts[*least]--;
            heap_replace_least(&heap, adds ? &value : NULL);
        } else {
            heap_push(&heap, &value);
        }
        counts[value] += adds;
    }
}
