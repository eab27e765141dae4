#include "support/store_model.h"
#include "support/test.h"

TEST(memory_store_matches_the_model)
{
    static const Space first_spaces[] = {1, 255, 65535, UINT64_MAX - 1};
    for (size_t i = 0; i < COUNT_OF(first_spaces); i++) {
        Store *store;
        MUST(scope, store_open(scope, &(StoreOptions){0}, &store));
        check_store_against_model(store, first_spaces[i], i, 4000);
        store_close(store);
    }
}
