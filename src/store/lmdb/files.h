/* files.h: an LMDB environment and the files under it. */
#pragma once
#include "store/open.h"

#include <lmdb.h>

/* Reads running at once in this process. */
#define MAX_READERS 256

typedef struct {
    MDB_env *environment;
    char *map; /* Where the data file is mapped. NULL in memory. */
    bool is_in_memory;
    int directory; /* Locked while the store may be written. */
    int data;      /* Our own descriptor, to hear of a failed sync that LMDB has heard of too. */
} LmdbFiles;

/* Close the files even if this fails. */
MUST_USE bool lmdb_files_open(Scope *scope, const StoreOptions *options, LmdbFiles *files);
void lmdb_files_close(LmdbFiles *files);

/* Takes the result of a commit. Stops the process unless the store is known to be unharmed. */
int lmdb_files_explain_commit(const LmdbFiles *files, int code);

MUST_USE bool lmdb_files_copy(Scope *scope, const LmdbFiles *files, const char *destination);
