/* source.h: finding what a backup, a restore or an export starts from, in this family's words. */
#pragma once
#include "api/arn.h"
#include "db/copies/backup.h"

#define INVALID_REQUEST "Invalid Request: "

extern const Shape copy_arn_shape;   /* Of a backup, an export or an import. */
extern const Shape source_arn_shape; /* Of a table. */

/* `given` is a name or an ARN. A table that is still being filled counts as missing. */
MUST_USE bool find_source_table(Transaction *transaction, Slice given, const Table **table);

MUST_USE bool check_recovery_is_on(Scope *scope, const Table *table);

/* By the request's BackupArn. */
MUST_USE bool find_backup(Call *call, Transaction *transaction, const Backup **backup);

/* Fails while the backup is being made or restored. */
MUST_USE bool check_backup_is_free(Call *call, Transaction *transaction, const Backup *backup);

/* A time as a request gives it, in seconds. */
Time time_of(const Json *json, Time otherwise);
