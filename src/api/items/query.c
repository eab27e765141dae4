/* query.c: Query and Scan. */
#include "api/items/clauses.h"
#include "api/items/older_parameters.h"
#include "api/items/parameters.h"
#include "api/items/reply.h"
#include "api/registry.h"
#include "api/shapes.h"
#include "db/items/read.h"
#include "db/schema/key_range.h"
#include "db/schema/key_start.h"
#include "expr/condition.h"

#include <inttypes.h>

#define MAX_SEGMENTS 1000000

typedef enum {
    SELECT_SPECIFIC,
    SELECT_COUNT,
    SELECT_ALL,
    SELECT_PROJECTED
} Select;

/* clang-format off */
static const Shape select_shape =
    ENUMERATION("SPECIFIC_ATTRIBUTES", "COUNT", "ALL_ATTRIBUTES", "ALL_PROJECTED_ATTRIBUTES");
static const Shape limit_shape = {SHAPE_INTEGER, .minimum = AT(1), .wording = WORDING_CURRENT};
static const Shape limit_2011_shape = {SHAPE_INTEGER, .minimum = AT(1)};
static const Shape segment_shape = {
    SHAPE_INTEGER, .minimum = AT(0), .maximum = AT(MAX_SEGMENTS - 1), .wording = WORDING_CURRENT};
static const Shape segments_shape = {
    SHAPE_INTEGER, .minimum = AT(1), .maximum = AT(MAX_SEGMENTS), .wording = WORDING_CURRENT};

#define SHARED_MEMBERS                                                                             \
    MEMBER("ConditionalOperator", &conditional_operator_shape),                                    \
    MEMBER("AttributesToGet", &attributes_to_get_shape),                                           \
    MEMBER("ExclusiveStartKey", &item_shape),                                                      \
    MEMBER("ConsistentRead", &boolean_shape),                                                      \
    MEMBER("FilterExpression", &string_shape),                                                     \
    MEMBER("ProjectionExpression", &string_shape),                                                 \
    MEMBER("ExpressionAttributeValues", &item_shape),                                              \
    MEMBER("ExpressionAttributeNames", &attribute_names_shape)

static const Shape query_input = CURRENT_STRUCTURE("QueryInput",
    MEMBER("Select", &select_shape),
    MEMBER("IndexName", &name_shape),
    MEMBER("ReturnConsumedCapacity", &return_capacity_shape),
    MEMBER("QueryFilter", &conditions_shape),
    NEEDED("TableName", &item_table_name_shape),
    SHARED_MEMBERS,
    MEMBER("Limit", &limit_shape),
    MEMBER("KeyConditionExpression", &string_shape),
    MEMBER("KeyConditions", &conditions_shape),
    MEMBER("ScanIndexForward", &boolean_shape));

static const Shape scan_input = CURRENT_STRUCTURE("ScanInput",
    MEMBER("Select", &select_shape),
    MEMBER("IndexName", &name_shape),
    MEMBER("TotalSegments", &segments_shape),
    MEMBER("ReturnConsumedCapacity", &return_capacity_shape),
    NEEDED("TableName", &item_table_name_shape),
    MEMBER("ScanFilter", &conditions_shape),
    MEMBER("Segment", &segment_shape),
    MEMBER("Limit", &limit_shape),
    SHARED_MEMBERS);

#define SHARED_MEMBERS_2011                                                                        \
    NEEDED("TableName", &name_shape),                                                              \
    MEMBER("AttributesToGet", &attributes_to_get_2011_shape),                                      \
    MEMBER("Limit", &limit_2011_shape),                                                            \
    MEMBER("Count", &boolean_shape),                                                               \
    MEMBER("ExclusiveStartKey", &key_2011_shape)

static const Shape query_input_2011 = STRUCTURE("QueryInput",
    SHARED_MEMBERS_2011,
    NEEDED("HashKeyValue", &value_shape),
    MEMBER("RangeKeyCondition", &condition_shape),
    MEMBER("ConsistentRead", &boolean_shape),
    MEMBER("ScanIndexForward", &boolean_shape));

static const Shape scan_input_2011 = STRUCTURE("ScanInput",
    SHARED_MEMBERS_2011,
    MEMBER("ScanFilter", &conditions_shape));
/* clang-format on */

typedef struct {
    Call *call;
    Clauses clauses; /* In 2011, the key conditions have no names until the table is known. */
    Select select;
    Value start; /* VALUE_ABSENT to begin at the beginning. */
    Segment segment;
} Arguments;

/* Decoding */

static bool decode_select(Call *call, Arguments *arguments)
{
    const Json *const *given = arguments->clauses.given;
    const Json *named =
        given[PROJECTION_EXPRESSION] ? given[PROJECTION_EXPRESSION] : given[ATTRIBUTES_TO_GET];
    const Json *stated = json_member(call->body, "Select");
    Select usual = named ? SELECT_SPECIFIC : SELECT_PROJECTED;
    Select select = json_boolean(json_member(call->body, "Count"), false)
                        ? SELECT_COUNT
                        : (Select)choice_of(stated, select_shape.choices, (int)usual);
    arguments->select = select;
    if (named && select != SELECT_SPECIFIC) {
        return invalid(call->scope, "Cannot specify the %s when choosing to get %s",
                       named->name.data,
                       select == SELECT_COUNT ? "only the Count" : select_shape.choices[select]);
    }
    if (!named && select == SELECT_SPECIFIC) {
        return invalid(call->scope, "Must specify the AttributesToGet or ProjectionExpression when "
                                    "choosing to get SPECIFIC_ATTRIBUTES");
    }
    if (stated && select == SELECT_PROJECTED && !json_member(call->body, "IndexName")) {
        return invalid(
            call->scope,
            "ALL_PROJECTED_ATTRIBUTES can be used only when Querying using an IndexName");
    }
    return true;
}

/* AWS finds a bad number or a repeated member before it knows what the value is for. */
static bool decode_start(Call *call, Value *start)
{
    const Json *json = json_member(call->body, "ExclusiveStartKey");
    if (!json || read_key(call, json, start)) {
        return true;
    }
    const char *fault = call->scope->error.message.data;
    return fault && !strcasestr(fault, "num") && !strstr(fault, "duplicates") &&
           invalid_within(call->scope, BAD_START ": ");
}

static bool decode_shared(Call *call, const char *takers)
{
    Arguments *arguments;
    TRY(call->arguments = arguments = NEW(call->scope, Arguments, 1));
    arguments->call = call;
    relax_consistency(call, call->body);
    Clauses *clauses = &arguments->clauses;
    TRY(clauses_find(call, call->body, takers, clauses) && clauses_read_older(call, clauses));
    TRY(decode_start(call, &arguments->start) && clauses_read_expressions(call, clauses));
    return decode_select(call, arguments) ||
           (call->wording == WORDING_CURRENT && invalid_within(call->scope, ONE_FAULT));
}

static bool decode_query(Call *call)
{
    TRY(decode_shared(call, ": FilterExpression and KeyConditionExpression are null"));
    const Arguments *arguments = call->arguments;
    return arguments->clauses.key_conditions.count > 0 ||
           invalid(call->scope, "Either the KeyConditions or KeyConditionExpression parameter must "
                                "be specified in the request.");
}

static bool decode_query_2011(Call *call)
{
    TRY(decode_shared(call, ""));
    KeyConditions *key = &((Arguments *)call->arguments)->clauses.key_conditions;
    const Json *range = json_member(call->body, "RangeKeyCondition");
    Value *hash;
    TRY((hash = NEW(call->scope, Value, 1)) &&
        (key->conditions = NEW(call->scope, KeyCondition, 2)));
    key->conditions[key->count++] = (KeyCondition){.comparison = NODE_EQUAL, .value = hash};
    return value_read(call->scope, json_member(call->body, "HashKeyValue"), VALUE_RULES_2011,
                      hash) &&
           (!range || read_key_condition(call, range, &key->conditions[key->count++]));
}

static bool decode_scan(Call *call)
{
    TRY(decode_shared(call, ": FilterExpression is null"));
    const Json *segment = json_member(call->body, "Segment");
    const Json *total = json_member(call->body, "TotalSegments");
    if (segment && !total) {
        return invalid(call->scope, "The TotalSegments parameter is required but was not present "
                                    "in the request when Segment parameter is present");
    }
    if (total && !segment) {
        return invalid(call->scope, "The Segment parameter is required but was not present in the "
                                    "request when parameter TotalSegments is present");
    }
    Segment part = {(uint32_t)json_integer(segment, 0), (uint32_t)json_integer(total, 1)};
    ((Arguments *)call->arguments)->segment = part;
    return part.number < part.total ||
           invalid(call->scope,
                   "The Segment parameter is zero-based and must be less than parameter "
                   "TotalSegments: Segment: %" PRIu32 " is not less than TotalSegments: %" PRIu32,
                   part.number, part.total);
}

/* Running */

static bool deliver(void *context, Record *item)
{
    const Arguments *arguments = context;
    return reply_item(arguments->call, NULL, arguments->clauses.projection, item);
}

static bool begin_read(Call *call, Transaction *transaction, Read *read)
{
    Arguments *arguments = call->arguments;
    size_t affordable = condition_item_limit(arguments->clauses.filter);
    const Json *limit = json_member(call->body, "Limit");
    size_t wanted = limit ? (size_t)json_integer(limit, 0) : SIZE_MAX;
    *read = (Read){.consistency = read_consistency(call->body),
                   .limit = MIN(wanted, affordable),
                   .filter = arguments->clauses.filter,
                   .projection = arguments->clauses.projection,
                   .needs_whole_items = arguments->select == SELECT_ALL,
                   .deliver = arguments->select == SELECT_COUNT ? NULL : deliver,
                   .context = arguments};
    TRY(call_open_table(call, transaction, body_text(call, "TableName"), &read->table));
    TRY(read_choose_index(call->scope, read->table, body_text(call, "IndexName"), read->consistency,
                          &read->index));
    return read->index->kind != INDEX_VECTOR ||
           invalid(call->scope, "%s operation not supported on this index type",
                   call->operation->name.data);
}

static bool check_select(Scope *scope, const Read *read)
{
    const Index *index = read->index;
    return !read->needs_whole_items || index->kind != INDEX_GLOBAL ||
           index->projection == PROJECT_ALL ||
           invalid(scope,
                   INVALID_PARAMETER "Select type ALL_ATTRIBUTES is not supported for global "
                                     "secondary index %.*s because its projection type is not ALL",
                   SLICE_FORMAT(index->name));
}

/* VALUE_ABSENT if the request has no ExclusiveStartKey. */
static bool bind_start(Call *call, const Read *read, Value *start)
{
    const Arguments *arguments = call->arguments;
    *start = arguments->start;
    return start->type == VALUE_ABSENT || bind_key(call, read->table, &arguments->start, start);
}

static bool finish_read(Call *call, Transaction *transaction, const Read *read)
{
    Page page = {0};
    if (read->deliver) {
        json_open_array(&call->reply, "Items");
    }
    TRY(read_page(transaction, read, &page));
    if (read->deliver) {
        json_close_array(&call->reply);
    }
    json_put_integer(&call->reply, "Count", (int64_t)page.count);
    if (!is_2011(call) || !read->is_keyed) {
        json_put_integer(&call->reply, "ScannedCount", (int64_t)page.scanned);
    }
    TRY(!page.stopped || reply_last_key(call, read->table, read->index, &page.last));
    reply_capacity(call, transaction, CAPACITY_OF_TABLE);
    return true;
}

typedef struct {
    Scope *scope;
    const KeySchema *key;
    const char *member;
} FilterCheck;

static bool check_not_key(void *context, Path path)
{
    const FilterCheck *check = context;
    return !key_attribute_named(check->key, path.steps[0].name) ||
           invalid(check->scope,
                   "%s can only contain non-primary key attributes: Primary key attribute: %.*s",
                   check->member, SLICE_FORMAT(path.steps[0].name));
}

static bool query(Call *call, Transaction *transaction, Read *read, const KeyConditions *conditions,
                  bool matches_nothing)
{
    const Arguments *arguments = call->arguments;
    Value start;
    TRY(bind_start(call, read, &start));
    read->is_keyed = true;
    TRY(key_range_of_query(
        call->scope, read->table, read->index, conditions, start.type ? &start : NULL,
        !json_boolean(json_member(call->body, "ScanIndexForward"), true), &read->range));
    if (matches_nothing) {
        read->range.high = read->range.low;
    }
    FilterCheck check = {call->scope, &read->index->key,
                         arguments->clauses.given[QUERY_FILTER] ? "QueryFilter"
                                                                : "Filter Expression"};
    TRY(!read->filter || node_each_path(read->filter, check_not_key, &check));
    return check_select(call->scope, read) && finish_read(call, transaction, read);
}

static bool run_query(Call *call, Transaction *transaction)
{
    const Arguments *arguments = call->arguments;
    Read read;
    return begin_read(call, transaction, &read) &&
           query(call, transaction, &read, &arguments->clauses.key_conditions, false);
}

static bool run_query_2011(Call *call, Transaction *transaction)
{
    KeyConditions conditions = ((const Arguments *)call->arguments)->clauses.key_conditions;
    Read read;
    TRY(begin_read(call, transaction, &read));
    const KeySchema *schema = &read.index->key;
    if (schema->count < 2) {
        return invalid(call->scope,
                       "Query can be performed only on a table with a HASH,RANGE key schema");
    }
    conditions.conditions[0].name = schema->attributes[0].name;
    conditions.conditions[1].name = schema->attributes[1].name;

    /* In 2011 an operand of another type is no error: it equals no key, and orders with none. */
    const KeyCondition *range = &conditions.conditions[1];
    bool matches_nothing = conditions.count == 2 && is_key_comparison(range->comparison) &&
                           range->value->type != schema->attributes[1].type;
    conditions.count -= matches_nothing;
    return query(call, transaction, &read, &conditions, matches_nothing);
}

static bool run_scan(Call *call, Transaction *transaction)
{
    const Arguments *arguments = call->arguments;
    Read read;
    Value start;
    TRY(begin_read(call, transaction, &read) && check_select(call->scope, &read));
    TRY(bind_start(call, &read, &start));
    return key_range_of_scan(call->scope, read.table, read.index, arguments->segment,
                             start.type ? &start : NULL, &read.range) &&
           finish_read(call, transaction, &read);
}

static const Operation rows[] = {
    OPERATION("Query", .input = &query_input, .decode = decode_query, .run = run_query),
    OPERATION("Scan", .input = &scan_input, .decode = decode_scan, .run = run_scan),
    OPERATION("Query", .service = SERVICE_2011, .input = &query_input_2011,
              .decode = decode_query_2011, .run = run_query_2011),
    OPERATION("Scan", .service = SERVICE_2011, .input = &scan_input_2011, .decode = decode_scan,
              .run = run_scan),
};

const OperationGroup query_operations = OPERATION_GROUP(rows);
