#include "api/partiql/request.h"

#include "api/arn.h"
#include "api/items/parameters.h"
#include "api/items/reply.h"
#include "api/shapes.h"

const Shape statement_shape = TEXT(1, 8192);
const Shape parameters_shape = LIST_OF(&value_shape, .minimum = AT(1));

/* Decoding */

bool request_read_parameters(Call *call, const Json *json, StatementRequest *request)
{
    return parameters_read(call->scope, json_member(json, "Parameters"), &request->parameters);
}

static bool check_name(Scope *scope, Slice name)
{
    return (name.length >= 3 && name.length <= TABLE_NAME_MAX_LENGTH &&
            name_pattern.matches(name)) ||
           invalid(scope, "Table name should be within the length [3, 255] and only contain "
                          "'a-z', 'A-Z', '0-9', '-', '_', '.'.");
}

bool request_read_statement(Call *call, const Json *json, StatementRequest *request)
{
    Scope *scope = call->scope;
    Statement *statement = &request->statement;
    request->consistency = read_consistency(json);
    request->returns_item_on_failure = slice_equals(
        json_text(json_member(json, "ReturnValuesOnConditionCheckFailure")), SLICE("ALL_OLD"));
    TRY(parse_statement(scope, json_text(json_member(json, "Statement")), &request->parameters,
                        statement));
    TRY(check_name(scope, table_name_in(statement->table)));
    return !statement->index.data ||
           (check_name(scope, statement->index) &&
            (statement->kind == STATEMENT_SELECT ||
             invalid(scope, "This operation is not supported on an index")));
}

bool call_begin_writing(Call *call)
{
    call->mode = STORE_WRITE;
    return grant_check_access(call->scope, call->exchange->grant, ACCESS_WRITE,
                              call->operation->name.data);
}

/* Binding to a table */

bool statement_open(Call *call, Transaction *transaction, const Statement *statement,
                    const Table **table, const Index **index)
{
    Scope *scope = call->scope;
    TRY(call_open_table(call, transaction, statement->table, table));
    const Index *found =
        statement->index.data ? table_index_named(*table, statement->index) : &(*table)->primary;
    if (found && found->kind == INDEX_VECTOR) {
        return invalid(scope, "Scan operation not supported on this index type");
    }
    if (found && (found->key.partition_count > 1 || found->key.count > 2)) {
        return invalid(scope, "PartiQL statements cannot be executed on tables with "
                              "multi-attribute HASH keys or multi-attribute RANGE keys.");
    }
    if (statement->column_fault.type) {
        scope->error = statement->column_fault;
        return false;
    }
    *index = found;
    return found || invalid(scope, "The table does not have the specified index");
}

KeyNames key_names_of(const Index *index)
{
    const KeyAttribute *partition = &index->key.attributes[0];
    KeyAttribute sort = index->key.count > 1 ? partition[1] : (KeyAttribute){0};
    return (KeyNames){partition->name, sort.name, partition->type, sort.type};
}

bool statement_key(Call *call, const Statement *select, const Index *index, Value *key)
{
    KeyNames names = key_names_of(index);
    bool has_more = true;
    TRY(index->kind != INDEX_PRIMARY ||
        plan_item(call->scope, select->where, &names, key, &has_more));
    return (!has_more && key->type != VALUE_ABSENT) ||
           invalid(call->scope,
                   SELECT_NEEDS_KEY "%s must specify the primary key in the where clause.",
                   call->operation->name.data);
}

/* "The item is absent", or else `otherwise` if that is not NULL. */
static bool make_absence(Scope *scope, const Table *table, const Node *otherwise,
                         const Node **condition)
{
    Node *made;
    Node operands[2] = {{.kind = NODE_PATH}};
    TRY(*condition = made = NEW(scope, Node, 1));
    TRY(path_of_name(scope, table->primary.key.attributes[0].name, &operands[0].path));
    TRY(node_make(scope, NODE_NOT_EXISTS, operands, 1, &operands[0]));
    operands[1] = otherwise ? *otherwise : (Node){0};
    return node_make(scope, NODE_OR, operands, otherwise ? 2 : 1, made);
}

static bool make_insert(Scope *scope, const Value *item, Write *write)
{
    const KeySchema *schema = &write->table->primary.key;
    for (const KeyAttribute *key = schema->attributes; key < schema->attributes + schema->count;
         key++) {
        const Value *value = value_find(item, key->name);
        TRY(value || invalid(scope, "Key attribute should be present in the item: Key %.*s",
                             SLICE_FORMAT(key->name)));
        TRY(key_type_check(scope, key->name, key->type, value));
    }
    return record_build(scope, item, &write->item) &&
           make_absence(scope, write->table, NULL, &write->condition);
}

bool statement_write(Call *call, const Statement *statement, const Table *table, Write *write)
{
    static const WriteKind kinds[] = {[STATEMENT_INSERT] = WRITE_PUT,
                                      [STATEMENT_UPDATE] = WRITE_UPDATE,
                                      [STATEMENT_DELETE] = WRITE_DELETE,
                                      [STATEMENT_EXISTS] = WRITE_CHECK};
    Scope *scope = call->scope;
    /* The whole clause is the condition. It names the key, so an absent item fails it. */
    *write = (Write){kinds[statement->kind], table, .update = statement->update,
                     .condition = statement->where};
    if (write->kind == WRITE_PUT) {
        return make_insert(scope, &statement->item, write);
    }
    KeyNames names = key_names_of(&table->primary);
    bool has_more;
    TRY(plan_item(scope, statement->where, &names, &write->key, &has_more));
    bool has_key = write->key.type != VALUE_ABSENT;
    if (write->kind == WRITE_CHECK) {
        return (has_key && has_more) || invalid(scope, EXISTS_NEEDS_CONDITION);
    }
    TRY(has_key ||
        invalid(scope, "Where clause does not contain a mandatory equality on all key attributes"));
    return write->kind != WRITE_DELETE ||
           make_absence(scope, table, statement->where, &write->condition);
}

/* Replying */

Error statement_error(const Statement *statement, Error error)
{
    return statement->kind == STATEMENT_INSERT && error.type == ERROR_CONDITION_FAILED
               ? (Error){ERROR_DUPLICATE_ITEM, SLICE("Duplicate primary key exists in table")}
               : error;
}

const Record *request_failed_item(const StatementRequest *request, const Write *write, Error error)
{
    bool is_returned = request->returns_item_on_failure && error.type == ERROR_CONDITION_FAILED &&
                       request->statement.kind != STATEMENT_EXISTS;
    return is_returned ? write->before : NULL;
}

bool reply_returning(Call *call, const char *name, const Statement *statement, const Write *write)
{
    Returning returning = statement->returning;
    bool wants_old = returning == RETURNING_ALL_OLD || returning == RETURNING_MODIFIED_OLD;
    Record *item = wants_old ? write->before : write->after;
    if (returning == RETURNING_NOTHING || !item) {
        return true;
    }
    if (returning < RETURNING_MODIFIED_OLD) {
        return reply_item(call, name, NULL, item);
    }
    Value modified;
    TRY(projection_apply(call->scope, statement->update->targets, item, &modified));
    if (modified.count > 0) {
        item_write(&call->reply, name, &modified);
    }
    return true;
}
