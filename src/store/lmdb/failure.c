#include "store/lmdb/failure.h"

#include "base/log.h"

#include <errno.h>
#include <lmdb.h>
#include <stdlib.h>

bool lmdb_is_full(int code)
{
    return code == ENOSPC || code == EDQUOT || code == EFBIG || code == MDB_MAP_FULL;
}

void lmdb_set_error(Scope *scope, int code)
{
    if (code == MDB_PANIC) {
        lmdb_stop_process(code);
    }
    if (lmdb_is_full(code)) {
        scope_set_error(scope, ERROR_INTERNAL, "The store is full, so nothing was written");
    } else if (code == MDB_CORRUPTED || code == MDB_PAGE_NOTFOUND || code == MDB_CURSOR_FULL) {
        scope_set_error(scope, ERROR_DAMAGED, "Stored data is damaged");
    } else {
        scope_set_error(scope, ERROR_INTERNAL, "The store failed: %s", mdb_strerror(code));
    }
}

void lmdb_stop_process(int code)
{
    log_line(LOG_ERROR,
             "stopping, because the store could not be synced: %s. Every acknowledged write "
             "was synced before. Check the disk, then start again.",
             mdb_strerror(code));
    _Exit(EXIT_FAILURE);
}
