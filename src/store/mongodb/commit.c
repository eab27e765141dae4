/* The three ways in which a write ends, cheapest first: it changed nothing and its one read is
 * confirmed; it swaps one document; or it runs a MongoDB transaction.
 *
 * MongoDB's transactions allow write skew, so ours write to every key that they touched, absent
 * or only read, on condition that its stamp is the same. With those locks held they read their
 * ranges again. A range cannot be locked, so all that have read one share the lock `ranges`. */
#include "store/mongodb/fence.h"
#include "store/mongodb/operations.h"
#include "store/mongodb/touches.h"

/* For how long to ask about a commit whose outcome is unknown. Asking is always safe. */
#define COMMIT_PATIENCE (10 * SECOND)

static bson_t *filter_of_tombstone(Address address)
{
    bson_t *filter = filter_of_address(address);
    BCON_APPEND(filter, "s", "{", "$exists", BCON_BOOL(false), "}");
    return filter;
}

/* If a key that was absent has appeared, the upsert fails on the duplicate id. */
static bson_t *filter_of_touch(const Touch *touch)
{
    if (touch->is_read && !touch->stamp) {
        return filter_of_tombstone(touch->address);
    }
    bson_t *filter = filter_of_address(touch->address);
    if (touch->is_read) {
        BSON_APPEND_INT64(filter, "s", touch->stamp);
    }
    return filter;
}

static bool needs_upsert(const Touch *touch)
{
    return !touch->is_read || !touch->stamp;
}

static bool leaves_tombstone(const Touch *touch)
{
    return touch->is_written ? !touch->value.data : !touch->stamp;
}

/* `deadline` is 0 for none. */
static bool append_update(Attempt *attempt, const Touch *touch, int64_t deadline, bson_t *update)
{
    bool is_put = touch->is_written && touch->value.data;
    bson_t fields;
    BSON_APPEND_DOCUMENT_BEGIN(update, "$set", &fields);
    BSON_APPEND_INT64(&fields, is_put ? "s" : "l", new_stamp(attempt));
    bool is_packed =
        !is_put || document_pack(attempt->base.scope, &fields, touch->address.id, touch->value);
    if (deadline) {
        BSON_APPEND_DATE_TIME(&fields, "d", deadline);
    }
    bson_append_document_end(update, &fields);
    if (deadline) {
        BCON_APPEND(update, "$currentDate", "{", "t", BCON_BOOL(true), "}");
    }
    if (touch->is_written && !is_put) {
        BCON_APPEND(update, "$unset", "{", "s", "", "v", "", "c", "", "}");
    }
    return is_packed;
}

static bool confirm_read(Attempt *attempt, const Touch *touch)
{
    OWNED bson_t *filter = filter_of_address(touch->address);
    OWNED bson_t *document = NULL;
    Find find = {filter, READ_LINEARIZABLE, .without_values = true};
    TRY(command_find_one(attempt, find, &document));
    return document_number(document, "s") == touch->stamp || attempt_conflicts(attempt);
}

/* A delete is a swap for a tombstone, since the validator does not see deletes. */
static void remove_tombstone(Attempt *attempt, Address address)
{
    OWNED bson_t *filter = filter_of_tombstone(address);
    OWNED bson_t *options = BCON_NEW("hint", "_id_", "writeConcern", "{", "w", BCON_INT32(1), "}");
    mongoc_collection_delete_one(attempt->connection->collection, filter, options, NULL, NULL);
}

/* The driver's one retry carries the first try's number, by which MongoDB applies it only once. */
static bool swap(Attempt *attempt, const Touch *touch)
{
    OWNED bson_t *filter = filter_of_touch(touch);
    OWNED bson_t *update = bson_new();
    OWNED bson_t *options = BCON_NEW("upsert", BCON_BOOL(needs_upsert(touch)), "hint", "_id_");
    TRY(append_update(attempt, touch, attempt->view.frozen_until, update));
    bson_t reply;
    bson_error_t error;
    bool succeeded = mongoc_collection_update_one(attempt->connection->collection, filter, update,
                                                  options, &reply, &error);
    bool is_applied =
        document_number(&reply, "matchedCount") || document_number(&reply, "upsertedCount");
    bson_destroy(&reply);
    if (!succeeded) {
        attempt->missed_deadline = error_has_code(&error, CODE_VALIDATION_FAILED);
        return attempt->missed_deadline || error_has_code(&error, CODE_DUPLICATE_KEY)
                   ? attempt_conflicts(attempt)
                   : attempt_is_in_doubt(attempt, &error);
    }
    TRY(is_applied || attempt_conflicts(attempt));
    if (leaves_tombstone(touch)) {
        remove_tombstone(attempt, touch->address);
    }
    return true;
}

static bool add_updates(Attempt *attempt, Batch *batch)
{
    TRY(fence_add_check(attempt, batch));
    if (attempt->seen_spans.length) {
        batch_lock(batch, RANGES_ADDRESS, true);
    }
    for (size_t i = 0; i < touch_count(attempt); i++) {
        const Touch *touch = &first_touch(attempt)[i];
        if (touch->is_read || touch->is_written) {
            OWNED bson_t *filter = filter_of_touch(touch);
            OWNED bson_t *update = bson_new();
            TRY(append_update(attempt, touch, 0, update));
            batch_update(batch, filter, update, needs_upsert(touch));
        }
    }
    return true;
}

static bool remove_tombstones(Attempt *attempt)
{
    Batch batch = {.attempt = attempt};
    for (size_t i = 0; i < touch_count(attempt); i++) {
        const Touch *touch = &first_touch(attempt)[i];
        if (leaves_tombstone(touch)) {
            OWNED bson_t *filter = filter_of_tombstone(touch->address);
            batch_delete_one(&batch, filter);
        }
    }
    return batch_finish(&batch, true);
}

static bool commit_transaction(Attempt *attempt)
{
    for (Time deadline = clock_monotonic() + COMMIT_PATIENCE;;) {
        bson_t reply;
        bson_error_t error;
        bool succeeded = mongoc_client_session_commit_transaction(attempt->session, &reply, &error);
        bool is_aborted = mongoc_error_has_label(&reply, "TransientTransactionError");
        bool is_unknown = mongoc_error_has_label(&reply, "UnknownTransactionCommitResult");
        bson_destroy(&reply);
        if (succeeded || is_aborted) {
            return succeeded || attempt_fails(attempt, &error);
        }
        if (!is_unknown || clock_monotonic() > deadline) {
            return attempt_is_in_doubt(attempt, &error);
        }
    }
}

static bool run_transaction(Attempt *attempt)
{
    bson_error_t error;
    TRY(mongoc_client_session_start_transaction(attempt->session, NULL, &error) ||
        attempt_fails(attempt, &error));
    Batch batch = {.attempt = attempt};
    if (!batch_finish(&batch, add_updates(attempt, &batch))) {
        /* The update that found nothing may have been the guard's. */
        if (batch.has_missed) {
            attempt->connection->guarded_version = 0;
        }
        return false;
    }
    TRY(remove_tombstones(attempt) && scans_confirm(attempt) && commit_transaction(attempt));
    attempt->closer = 0;
    return true;
}

static bool transact(Attempt *attempt)
{
    TRY(fence_prepare(attempt));
    TRY(attempt->session = session_start(attempt));
    bool succeeded = run_transaction(attempt);
    mongoc_client_session_destroy(attempt->session); /* Aborts what is still open. */
    attempt->session = NULL;
    return succeeded;
}

static bool may_swap(const Attempt *attempt)
{
    return touch_count(attempt) == 1 && !attempt->seen_spans.length && !attempt->new_version &&
           !attempt->missed_deadline && (!attempt->view.version || fence_is_frozen(attempt));
}

bool attempt_commit(Attempt *attempt, bool function_succeeded)
{
    size_t reads = 0;
    size_t writes = 0;
    const Touch *last_read = NULL;
    for (size_t i = 0; i < touch_count(attempt); i++) {
        Touch *touch = &first_touch(attempt)[i];
        touch->is_written &= function_succeeded;
        reads += touch->is_read;
        writes += touch->is_written;
        last_read = touch->is_read ? touch : last_read;
    }
    if (!function_succeeded) {
        attempt->new_version = 0;
    }
    if (writes == 0 && reads <= 1) {
        return (!last_read || confirm_read(attempt, last_read)) && scans_confirm(attempt) &&
               fence_confirm(attempt);
    }
    return may_swap(attempt) ? swap(attempt, first_touch(attempt)) : transact(attempt);
}
