/* grant.h: what a caller may do. Every access rule is decided here. */
#pragma once
#include "base/scope.h"

/* Each level includes those before it. */
typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ADMIN
} Access;

/* A NULL grant allows everything: the server verifies no signatures, or the caller is a job. */
typedef struct {
    Slice key_id;
    Access access;
    const char *const *table_patterns; /* As for fnmatch. None means every table. */
    size_t table_pattern_count;
} Grant;

bool grant_covers_table(const Grant *grant, Slice table_name);

/* These fail with ERROR_ACCESS_DENIED. */
MUST_USE bool grant_check_access(Scope *scope, const Grant *grant, Access needed,
                                 const char *operation);
MUST_USE bool grant_check_table(Scope *scope, const Grant *grant, Slice table_name);

/* For what acts on all tables at once. */
MUST_USE bool grant_check_every_table(Scope *scope, const Grant *grant);
