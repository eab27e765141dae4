/* reply.h: the members that the item operations' replies share, in either API version. */
#pragma once
#include "api/call.h"
#include "db/items/get.h"
#include "db/items/write.h"

/* `projection` is NULL for the whole item. `name` is as in json_write.h. */
MUST_USE static inline bool reply_item(Call *call, const char *name, const Projection *projection,
                                       Record *item)
{
    if (!projection) {
        json_put_raw(&call->reply, name, item->json);
        return true;
    }
    if (name) {
        json_begin_value(&call->reply, name);
    }
    return projection_write(call->scope, projection, item, &call->reply);
}

/* The key of an entry of `index`, as it is sent back to resume a read. */
MUST_USE bool reply_last_key(Call *call, const Table *table, const Index *index, Record *entry);

typedef enum {
    CAPACITY_OF_TABLE,      /* One object. */
    CAPACITY_OF_BATCH,      /* A list, with an entry for each table. */
    CAPACITY_OF_TRANSACTION /* The same, also stating reads and writes apart. */
} CapacityForm;

/* What the transaction has used: as ReturnConsumedCapacity asks. In 2011 one table's is
 * always given, and a batch gives its own among its responses. */
void reply_capacity(Call *call, const Transaction *transaction, CapacityForm form);

/* ConsumedCapacityUnits, of 2011. */
void reply_capacity_units(Call *call, const Transaction *transaction, const Table *table);

/* ItemCollectionMetrics, if asked for and if a table has collections: of one write, or by table. */
MUST_USE bool reply_collection(Call *call, Transaction *transaction, Write *write);
MUST_USE bool reply_collections(Call *call, Transaction *transaction, Write *writes, size_t count);

/* Why one member of a transaction cancelled it. The error's type is ERROR_NONE if it did not. */
typedef struct {
    Error error;
    const Record *item; /* To return with a failed condition. May be NULL. */
} Reason;

/* Also serves for the error of one statement in a batch. */
void reply_reason(Buffer *out, const char *name, Reason reason);

/* Fails with TransactionCanceledException. */
MUST_USE bool reply_cancelled(Call *call, const Reason *reasons, size_t count);

/* After get_transaction has failed: cancels, if one of the gets is the reason. Returns false. */
MUST_USE bool reply_gets_cancelled(Call *call, const Get *gets, size_t count);
