/* load.h: `stator load`, which makes tables and items from files. */
#pragma once
#include "cli/client.h"

typedef struct {
    const char *table;   /* May be NULL. */
    const char *numbers; /* CSV columns, separated by commas. May be NULL. */
} LoadOptions;

extern const Command load_command;

/* For `stator serve --load`, before any request is served. `location` is as in StoreOptions. */
MUST_USE bool load_into(Scope *scope, Database *database, const char *location, const char *path);
