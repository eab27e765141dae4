/* batch_execute.c: BatchExecuteStatement. Each statement succeeds or fails by itself. */
#include "api/items/parameters.h"
#include "api/items/reply.h"
#include "api/partiql/request.h"
#include "api/registry.h"
#include "api/shapes.h"
#include "db/schema/key.h"
#include "db/schema/key_set.h"

#define BATCH_MAX_STATEMENTS 25

/* clang-format off */
static const Shape entry_shape = STRUCTURE("BatchStatementRequest",
    NEEDED("Statement", &statement_shape),
    MEMBER("Parameters", &parameters_shape),
    MEMBER("ConsistentRead", &boolean_shape),
    MEMBER("ReturnValuesOnConditionCheckFailure", &return_on_failure_shape));

static const Shape input = STRUCTURE("BatchExecuteStatementInput",
    NEEDED("Statements", &(const Shape)LIST_OF(&entry_shape, .minimum = AT(1),
                                               .maximum = AT(BATCH_MAX_STATEMENTS))),
    MEMBER("ReturnConsumedCapacity", &return_capacity_shape));
/* clang-format on */

typedef struct {
    StatementRequest request;
    Error error; /* Why it could not be decoded. */
} Entry;

static bool decode_entry(Call *call, const Json *json, StatementRequest *request)
{
    return request_read_parameters(call, json, request) &&
           request_read_statement(call, json, request) &&
           (request->statement.kind != STATEMENT_EXISTS ||
            invalid(call->scope, EXISTS_OUTSIDE_TRANSACTION));
}

static bool decode(Call *call)
{
    const Json *statements = json_member(call->body, "Statements");
    Entry *entry;
    TRY(call->arguments = entry = NEW(call->scope, Entry, statements->count));
    bool reads = false;
    bool writes = false;
    JSON_EACH(json, statements) {
        if (!decode_entry(call, json, &entry->request)) {
            TRY(call->scope->error.type == ERROR_VALIDATION);
            entry->error = call->scope->error;
        } else if (entry->request.statement.kind == STATEMENT_SELECT) {
            relax_consistency(call, json);
            reads = true;
        } else {
            writes = true;
        }
        entry++;
    }
    if (reads && writes) {
        return invalid(call->scope,
                       "Read and write requests together in the same batch is not supported.");
    }
    return !writes || call_begin_writing(call);
}

/* How far one statement got. */
typedef struct {
    const Table *table; /* Set once it is ready to run. */
    Slice key;
    Write write;
} Attempt;

static bool run_select(Call *call, Transaction *transaction, const StatementRequest *request,
                       const Table *table, const Index *index, Attempt *attempt)
{
    Value key;
    TRY(statement_key(call, &request->statement, index, &key));
    attempt->table = table;
    TRY(key_of_request(call->scope, table, &key, &attempt->key));
    Get get = {table, attempt->key, request->statement.projection,
               .consistency = request->consistency};
    return get_item(transaction, &get) &&
           (get.outcome != GET_FOUND || reply_item(call, "Item", get.projection, &get.item));
}

static bool run_statement(Call *call, Transaction *transaction, const StatementRequest *request,
                          Attempt *attempt)
{
    const Statement *statement = &request->statement;
    const Table *table;
    const Index *index;
    TRY(statement_open(call, transaction, statement, &table, &index));
    if (statement->kind == STATEMENT_SELECT) {
        return run_select(call, transaction, request, table, index, attempt);
    }
    TRY(statement_write(call, statement, table, &attempt->write));
    attempt->table = table;
    bool written = write_item(transaction, &attempt->write);
    attempt->key = attempt->write.stored_key;
    return written && reply_returning(call, "Item", statement, &attempt->write);
}

/* The statements share a transaction, so only a failure that has changed nothing can be let go. */
static bool spares_the_batch(ErrorType type)
{
    return type == ERROR_VALIDATION || type == ERROR_CONDITION_FAILED ||
           type == ERROR_DUPLICATE_ITEM || type == ERROR_RESOURCE_NOT_FOUND ||
           type == ERROR_ACCESS_DENIED || is_throttling(type);
}

static void reply_error(Buffer *out, Error error, const Record *item)
{
    json_open_object(out, "Error");
    json_put_string(out, "Code", reason_code(error.type));
    json_put_text(out, "Message", error.message);
    if (item) {
        json_put_raw(out, "Item", item->json);
    }
    json_close_object(out);
}

static bool run_entry(Call *call, Transaction *transaction, const Entry *entry, KeySet *seen)
{
    Attempt attempt = {0};
    Error error = entry->error;
    if (!error.type && !run_statement(call, transaction, &entry->request, &attempt)) {
        error = statement_error(&entry->request.statement, call->scope->error);
        TRY(spares_the_batch(error.type));
    }
    if (error.type) {
        reply_error(&call->reply, error,
                    request_failed_item(&entry->request, &attempt.write, error));
    }
    if (!attempt.table) {
        return true;
    }
    json_put_text(&call->reply, "TableName", call_table_label(call, attempt.table));
    return !attempt.key.data ||
           key_set_add(seen, (StoreKey){attempt.table->primary.space, attempt.key}) ||
           invalid(call->scope, BATCH_REPEATS);
}

static bool run(Call *call, Transaction *transaction)
{
    const Entry *entries = call->arguments;
    KeySet seen = {0};
    json_open_array(&call->reply, "Responses");
    for (size_t i = 0; i < json_member(call->body, "Statements")->count; i++) {
        json_open_object(&call->reply, NULL);
        TRY(run_entry(call, transaction, &entries[i], &seen));
        json_close_object(&call->reply);
    }
    json_close_array(&call->reply);
    reply_capacity(call, transaction, CAPACITY_OF_BATCH);
    return true;
}

static const Operation rows[] = {
    OPERATION("BatchExecuteStatement", .input = &input, .decode = decode, .run = run),
};

const OperationGroup batch_execute_operations = OPERATION_GROUP(rows);
