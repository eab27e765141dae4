/* environment.h: opening LMDB, and telling a sound store from an unfit one. */
#pragma once
#include "base/scope.h"

#include <lmdb.h>

/* Reserves a map of `size` bytes, or as much as the process is allowed, once and for all: growing
 * it would crash readers. Returns LMDB's code. Close the environment even if this fails. */
int environment_open(const char *path, unsigned flags, size_t size, MDB_env **environment);

/* Writes what every store starts with. */
MUST_USE bool environment_initialize(Scope *scope, MDB_env *environment);

/* Refuses a file that is cut short, or not in our format. `name` is for the message.
 * Gives where the file is mapped. */
MUST_USE bool environment_verify(Scope *scope, MDB_env *environment, const char *name, char **map);
