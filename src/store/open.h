/* open.h: choosing and opening an engine. */
#pragma once
#include "store/store.h"

typedef struct {
    /* A data directory, made if missing. NULL for a store in memory that vanishes on exit. */
    const char *location;
} StoreOptions;

/* A failure's message says what the user can do about it. */
MUST_USE bool store_open(Scope *scope, const StoreOptions *options, Store **store);
