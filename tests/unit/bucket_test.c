#include "base/buffer.h"
#include "files/bucket.h"
#include "support/test.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The buckets `box` and `other`, with links from `box` into `other`. */
static BucketFolder make_buckets(Scope *scope)
{
    Slice directory;
    MUST(scope, scope_copy(scope, SLICE("/tmp/stator-bucket-XXXXXX"), &directory));
    assert_non_null(mkdtemp((char *)directory.data));
    int top = open(directory.data, O_RDONLY | O_DIRECTORY);
    assert_int_equal(mkdirat(top, "box", S_IRWXU) | mkdirat(top, "other", S_IRWXU), 0);
    assert_int_equal(symlinkat("other", top, "linked"), 0);
    assert_int_equal(symlinkat("../other", top, "box/folder-link"), 0);
    assert_int_equal(symlinkat("../other/secret", top, "box/file-link"), 0);
    assert_int_equal(mkfifoat(top, "box/pipe", S_IRUSR), 0);
    close(top);
    BucketFolder other = {directory.data, SLICE("other")};
    MUST(scope, bucket_put(scope, other, SLICE("secret"), SLICE("kept")));
    return (BucketFolder){directory.data, SLICE("box")};
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void expect_keys(Scope *scope, BucketFolder bucket, const char *prefix, const char *wanted)
{
    BucketListing listing;
    Buffer keys = buffer_in(scope);
    MUST(scope, bucket_list(scope, bucket, slice_of(prefix), &listing));
    for (size_t i = 0; i < listing.count; i++) {
        buffer_format(&keys, "%s;", listing.objects[i].key.data);
    }
    assert_slice_equal(buffer_slice(&keys), wanted);
}

static void expect_object(Scope *scope, BucketFolder bucket, const char *key, const char *wanted)
{
    char bytes[64];
    int descriptor;
    MUST(scope, bucket_open(scope, bucket, slice_of(key), &descriptor));
    ssize_t length = read(descriptor, bytes, sizeof bytes);
    close(descriptor);
    assert_slice_equal(((Slice){bytes, (size_t)length}), wanted);
}

static void check_and_remove(Scope *scope, BucketFolder bucket)
{
    bucket.name = SLICE("other");
    expect_keys(scope, bucket, NULL, "secret;");
    expect_object(scope, bucket, "secret", "kept");
    assert_int_equal(nftw(bucket.directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

TEST(a_listing_gives_the_plain_files_that_start_with_a_prefix_in_order)
{
    BucketFolder bucket = make_buckets(scope);
    const char *keys[] = {"b", "a/b/c", "ab", "a/a", "a.x", "ab"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        MUST(scope, bucket_put(scope, bucket, slice_of(keys[i]), slice_of(keys[i])));
    }
    expect_keys(scope, bucket, "", "a.x;a/a;a/b/c;ab;b;");
    expect_keys(scope, bucket, "a", "a.x;a/a;a/b/c;ab;");
    expect_keys(scope, bucket, "a/", "a/a;a/b/c;");
    expect_keys(scope, bucket, "a/b", "a/b/c;");
    expect_keys(scope, bucket, "missing/", "");
    expect_object(scope, bucket, "a/b/c", "a/b/c");
    check_and_remove(scope, bucket);
}

TEST(no_name_or_link_leaves_a_bucket)
{
    BucketFolder bucket = make_buckets(scope);
    BucketFolder linked = {bucket.directory, SLICE("linked")};
    BucketFolder above = {bucket.directory, SLICE("..")};
    BucketListing listing;
    int file;
    const Slice unfit[] = {SLICE("../other/secret"), SLICE("/secret"), SLICE("a//b"),
                           SLICE("..\0/other/secret")};
    for (size_t i = 0; i < COUNT_OF(unfit); i++) {
        MUST_FAIL(scope, bucket_put(scope, bucket, unfit[i], SLICE("")), ERROR_VALIDATION, "part");
        MUST_FAIL(scope, bucket_open(scope, bucket, unfit[i], &file), ERROR_VALIDATION, "part");
        MUST_FAIL(scope, bucket_list(scope, bucket, unfit[i], &listing), ERROR_VALIDATION, "part");
    }
    MUST_FAIL(scope, bucket_list(scope, above, SLICE(""), &listing), ERROR_VALIDATION, "part");
    MUST_FAIL(scope, bucket_list(scope, linked, SLICE(""), &listing), ERROR_ACCESS_DENIED, "link");
    Slice through = SLICE("folder-link/secret");
    MUST_FAIL(scope, bucket_put(scope, bucket, through, SLICE("")), ERROR_ACCESS_DENIED, "link");
    MUST_FAIL(scope, bucket_open(scope, bucket, through, &file), ERROR_ACCESS_DENIED, "link");
    MUST_FAIL(scope, bucket_list(scope, bucket, through, &listing), ERROR_ACCESS_DENIED, "link");
    MUST_FAIL(scope, bucket_open(scope, bucket, SLICE("file-link"), &file), ERROR_ACCESS_DENIED,
              "link");
    MUST_FAIL(scope, bucket_open(scope, bucket, SLICE("pipe"), &file), ERROR_ACCESS_DENIED,
              "plain file");
    MUST(scope, bucket_put(scope, bucket, SLICE("file-link"), SLICE("replaces the link")));
    check_and_remove(scope, bucket);
}
