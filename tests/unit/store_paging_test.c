/* The embedded engine when its data does not fit in memory. */
#include "store/lmdb/tasks.h"
#include "support/store_files.h"
#include "support/test.h"

#include <stdio.h>

static Paging *paging_of(Store *store)
{
    return &CONTAINER_OF(store, LmdbStore, base)->shared->paging;
}

/* As the kernel reports it. */
static bool is_read_page_by_page(const char *directory)
{
    FILE *maps = fopen("/proc/self/smaps", "r");
    assert_non_null(maps);
    char line[1024];
    while (fgets(line, sizeof line, maps) &&
           !(strstr(line, directory) && strstr(line, "data.mdb"))) {
    }
    while (fgets(line, sizeof line, maps) && !strstr(line, "VmFlags:")) {
    }
    (void)fclose(maps);
    assert_non_null(strstr(line, "VmFlags:"));
    return strstr(line, " rr ");
}

static void review_now(Paging *paging)
{
    paging->reviewed_at = 0;
    paging_review(paging);
}

static void pretend_to_have_read(Paging *paging, size_t bytes)
{
    paging->bytes_read_when_quiet -= bytes;
    paging->last_read_at = clock_monotonic();
    review_now(paging);
}

TEST(pages_are_read_singly_from_when_more_is_read_than_stored_until_the_disk_is_quiet)
{
    const char *directory = scratch_directory(scope);
    Store *store = open_store(scope, directory);
    Paging *paging = paging_of(store);
    MUST(scope, put_numbered(scope, store, 64, 1, repeated_byte(scope, 'x', MEGABYTE)));

    pretend_to_have_read(paging, 16 * MEGABYTE);
    assert_false(is_read_page_by_page(directory));
    pretend_to_have_read(paging, 64 * MEGABYTE);
    assert_true(is_read_page_by_page(directory));

    /* This process may really read from the disk between two reviews. */
    for (int i = 0; i < 100 && paging_is_short(paging); i++) {
        paging->last_read_at -= HOUR;
        review_now(paging);
    }
    assert_false(is_read_page_by_page(directory));
    store_close(store);
}

TEST(a_store_that_is_short_of_memory_matches_the_model)
{
    Store *store = open_store(scope, scratch_directory(scope));
    pretend_to_have_read(paging_of(store), SIZE_MAX / 2);
    assert_true(paging_is_short(paging_of(store)));
    check_store_against_model(store, 1, 9, 300);
    store_close(store);
}

TEST(a_range_reads_further_ahead_only_while_its_pages_lie_in_order)
{
    const char *map = repeated_byte(scope, 'x', 8 * MEGABYTE).data;
    Window window = {0};
    for (size_t at = 0; at < 2 * MEGABYTE; at += KILOBYTE) {
        paging_follow(&window, map + at);
    }
    assert_int_equal(window.length, 512 * KILOBYTE);
    paging_follow(&window, map + 6 * MEGABYTE);
    assert_int_equal(window.length, 0);
    paging_follow(&window, map + 4 * MEGABYTE);
    assert_int_equal(window.length, 0);
}
