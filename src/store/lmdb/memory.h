/* memory.h: an LMDB environment that lives in memory alone. Linux only. */
#pragma once
#include "base/scope.h"

#include <lmdb.h>

/* Close the environment even if this fails. */
MUST_USE bool memory_environment_open(Scope *scope, MDB_env **environment);
