#include "support/api.h"
#include "support/store_model.h"

TEST(data_is_stamped_with_its_format_and_a_newer_one_is_refused)
{
    Fixture *fixture = fixture_open(scope, NULL);
    database_close(fixture->database);
    StoreKey stamp = {SCHEMA_SPACE, SLICE("/F")};
    Slice stamped;
    MUST(scope, get_one(scope, fixture->store, stamp, &stamped));
    assert_slice_equal(stamped, "{\"version\":1}");

    MUST(scope, put_one(scope, fixture->store, stamp, SLICE("{\"version\":2}")));
    Database *database;
    MUST_FAIL(scope, database_open(scope, fixture->store, &(DatabaseOptions){0}, &database),
              ERROR_INTERNAL, "Open it with a newer stator");
    store_close(fixture->store);
}
