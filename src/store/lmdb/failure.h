/* failure.h: LMDB's and the system's error codes, as errors of ours. */
#pragma once
#include "base/scope.h"

bool lmdb_is_full(int code);

/* Stops the process on MDB_PANIC. */
void lmdb_set_error(Scope *scope, int code);

/* True if `code` is success. */
MUST_USE static inline bool lmdb_check(Scope *scope, int code)
{
    if (code != 0) {
        lmdb_set_error(scope, code);
    }
    return code == 0;
}

/* For when what is on the disk is no longer known. A restart finds the last good commit. */
_Noreturn void lmdb_stop_process(int code);
