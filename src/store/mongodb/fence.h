/* fence.h: no write commits having seen an old schema, even from a server that was paused.
 *
 * The document `schema` holds the version. Two things let writers avoid it.
 *
 * While the schema has been quiet, a server may freeze it for a second at a time. It then trusts
 * its copy of the version, and a write of one key needs no transaction: it carries the end of the
 * freeze as a deadline, which the collection's validator checks on the shard's own clock.
 *
 * A transaction instead locks its connection's guard, a document that was made while the version
 * held and the fence was open.
 *
 * To change the schema, a write thaws it, so that no freeze is renewed, and waits for the last one
 * to end. It closes the fence and deletes every guard, which waits for the transactions that hold
 * them. It commits only if the fence is still closed in its name. Thaw and closure both lapse, so
 * a server that dies on the way holds no one up for long. */
#pragma once
#include "store/mongodb/commands.h"

#define THAW_MILLISECONDS 5000

/* Gives the attempt a view of the schema, unless it has one. */
MUST_USE bool fence_view(Attempt *attempt);

/* True if the schema is frozen, by the attempt's view. */
bool fence_is_frozen(const Attempt *attempt);

/* A conflict if the schema has changed since the attempt's view, if it has one. */
MUST_USE bool fence_confirm(Attempt *attempt);

/* Stops every other write that depends on the schema. A conflict while it is too early. */
MUST_USE bool fence_close(Attempt *attempt);

/* For an attempt that closed the fence and did not commit. If this fails, the closure lapses. */
bool fence_reopen(Attempt *attempt);

/* Before the attempt's transaction, and then within it. */
MUST_USE bool fence_prepare(Attempt *attempt);
MUST_USE bool fence_add_check(Attempt *attempt, Batch *batch);
