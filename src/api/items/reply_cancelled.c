/* reply_cancelled.c: why a transaction was cancelled. */
#include "api/items/reply.h"

static const char *reason_code(ErrorType type)
{
    switch (type) {
    case ERROR_NONE:
        return "None";
    case ERROR_CONDITION_FAILED:
        return "ConditionalCheckFailed";
    case ERROR_DUPLICATE_ITEM:
        return "DuplicateItem";
    case ERROR_ITEM_COLLECTION_TOO_LARGE:
        return "ItemCollectionSizeLimitExceeded";
    case ERROR_TRANSACTION_CONFLICT:
        return "TransactionConflict";
    case ERROR_THROUGHPUT_EXCEEDED:
        return "ProvisionedThroughputExceeded";
    case ERROR_THROTTLING:
        return "ThrottlingError";
    case ERROR_RESOURCE_NOT_FOUND:
        return "ResourceNotFound";
    case ERROR_ACCESS_DENIED:
        return "AccessDenied";
    case ERROR_VALIDATION:
        return "ValidationError";
    default:
        return "InternalServerError";
    }
}

void reply_reason(Buffer *out, const char *name, Reason reason)
{
    json_open_object(out, name);
    json_put_string(out, "Code", reason_code(reason.error.type));
    if (reason.error.type) {
        json_put_text(out, "Message", reason.error.message);
    }
    if (reason.error.type == ERROR_CONDITION_FAILED && reason.item) {
        json_put_raw(out, "Item", reason.item->json);
    }
    json_close_object(out);
}

bool reply_cancelled(Call *call, const Reason *reasons, size_t count)
{
    Buffer codes = buffer_in(call->scope);
    Buffer *out = &call->details;
    json_open_array(out, "CancellationReasons");
    for (size_t i = 0; i < count; i++) {
        buffer_format(&codes, "%s%s", i ? ", " : "", reason_code(reasons[i].error.type));
        reply_reason(out, NULL, reasons[i]);
    }
    json_close_array(out);
    Slice list;
    TRY(buffer_finish(&codes, &list));
    return fail(
        call->scope, ERROR_TRANSACTION_CANCELED,
        "Transaction cancelled, please refer cancellation reasons for specific reasons [%s]",
        list.data);
}

bool reply_gets_cancelled(Call *call, const Get *gets, size_t count)
{
    Error error = call->scope->error;
    for (size_t i = 0; i < count && cancels_transaction(error); i++) {
        if (gets[i].outcome == GET_UNPROCESSED) {
            Reason *reasons;
            TRY(reasons = NEW(call->scope, Reason, count));
            reasons[i].error = error;
            return reply_cancelled(call, reasons, count);
        }
    }
    return false;
}
