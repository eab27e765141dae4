#include "api/tables/settings.h"

#include "api/shapes.h"

#include <inttypes.h>

#define MAX_UNITS 1000000000000
#define ON_DEMAND_WARM ((Rates){12000, 4000})

const char *const stream_view_names[] = {"NEW_IMAGE", "OLD_IMAGE", "NEW_AND_OLD_IMAGES",
                                         "KEYS_ONLY", NULL};
const char *const table_class_names[] = {"STANDARD", "STANDARD_INFREQUENT_ACCESS", NULL};

/* clang-format off */
static const Shape units_shape = {SHAPE_LONG, .minimum = AT(1)};

const Shape billing_mode_shape = ENUMERATION("PROVISIONED", "PAY_PER_REQUEST");
const Shape table_class_shape = {.kind = SHAPE_STRING, .choices = table_class_names};

const Shape provisioned_throughput_shape = STRUCTURE("ProvisionedThroughput",
    NEEDED("WriteCapacityUnits", &units_shape),
    NEEDED("ReadCapacityUnits", &units_shape));

const Shape on_demand_throughput_shape = STRUCTURE("OnDemandThroughput",
    MEMBER("MaxReadRequestUnits", &long_shape),
    MEMBER("MaxWriteRequestUnits", &long_shape));

const Shape warm_throughput_shape = STRUCTURE("WarmThroughput",
    MEMBER("ReadUnitsPerSecond", &long_shape),
    MEMBER("WriteUnitsPerSecond", &long_shape));

const Shape stream_specification_shape = STRUCTURE("StreamSpecification",
    NEEDED("StreamEnabled", &boolean_shape),
    MEMBER("StreamViewType", (&(const Shape){.kind = SHAPE_STRING, .choices = stream_view_names})));

const Shape sse_specification_shape = STRUCTURE("SSESpecification",
    MEMBER("Enabled", &boolean_shape),
    MEMBER("SSEType", &(const Shape)ENUMERATION("AES256", "KMS")),
    MEMBER("KMSMasterKeyId", &(const Shape)TEXT(1, 2048)));
/* clang-format on */

bool is_on_demand(const Json *billing_mode, bool otherwise)
{
    return billing_mode ? slice_equals(billing_mode->text, SLICE("PAY_PER_REQUEST")) : otherwise;
}

/* Throughput */

static bool read_units(Scope *scope, const Json *parent, const char *name, int64_t *units)
{
    *units = json_integer(json_member(parent, name), *units);
    return *units <= MAX_UNITS ||
           invalid(scope, "Given value %" PRId64 " for %s is out of bounds", *units, name);
}

bool check_provisioned_bounds(Scope *scope, const Json *json)
{
    Rates rates = {0};
    return read_units(scope, json, "ReadCapacityUnits", &rates.read) &&
           read_units(scope, json, "WriteCapacityUnits", &rates.write);
}

/* Unlike the table of a CreateTable, a restore or an import. */
static bool exists(const Table *table)
{
    return table->primary.space != 0;
}

/* Follows "for %s%.*s" with "table", or with `words` and the index's name. */
#define SUBJECT(index, words) (index)->name.data ? (words) : "table", SLICE_FORMAT((index)->name)

static bool refuse_provisioned(Scope *scope, const Table *table, const Index *index)
{
    if (index->kind == INDEX_PRIMARY) {
        return invalid(scope, INVALID_PARAMETER "%s",
                       table->on_demand ? "Neither ReadCapacityUnits nor WriteCapacityUnits can be "
                                          "specified when BillingMode is PAY_PER_REQUEST"
                                        : "ReadCapacityUnits and WriteCapacityUnits must both be "
                                          "specified when BillingMode is PROVISIONED");
    }
    const char *fault = table->on_demand ? "should not be" : index->space ? "must be" : "is not";
    return invalid(scope, INVALID_PARAMETER "ProvisionedThroughput %s specified for index: %.*s%s",
                   fault, SLICE_FORMAT(index->name),
                   table->on_demand ? " when BillingMode is PAY_PER_REQUEST" : "");
}

static bool read_provisioned(Scope *scope, const Json *json, const Table *table, Index *index)
{
    Rates *rates = &index->throughput.provisioned;
    if (table->on_demand) {
        *rates = (Rates){0};
        return !json || refuse_provisioned(scope, table, index);
    }
    TRY(read_units(scope, json, "ReadCapacityUnits", &rates->read));
    TRY(read_units(scope, json, "WriteCapacityUnits", &rates->write));
    return rates->read > 0 || refuse_provisioned(scope, table, index);
}

/* -1 removes the cap of a table or an index that exists. */
static bool read_maximum(Scope *scope, const Json *json, const char *name, const Table *table,
                         const Index *index, int64_t *units)
{
    const Json *given = json_member(json, name);
    if (!table->on_demand) {
        *units = 0;
        return !given || invalid(scope,
                                 INVALID_PARAMETER "%s for OnDemandThroughput cannot be specified "
                                                   "when the table BillingMode is PROVISIONED",
                                 name);
    }
    TRY(read_units(scope, json, name, units));
    if (given && *units < 1 && !(*units == -1 && index->space)) {
        return invalid(scope,
                       INVALID_PARAMETER
                       "Requested %s for OnDemandThroughput for %s%.*s is outside of valid range",
                       name, SUBJECT(index, "index : "));
    }
    *units = MAX(*units, 0);
    return true;
}

/* Warm throughput follows the most that was ever provided for, and never falls. */
static bool read_warm(Scope *scope, const Json *json, const char *name, const Index *index,
                      int64_t least, int64_t *units)
{
    least = MAX(least, *units);
    *units = least;
    TRY(read_units(scope, json, name, units));
    const char *floor = "initial throughput for OnDemand";
    if (index->space) {
        floor = "current WarmThroughput, decreasing WarmThroughput is not supported";
    } else if (index->throughput.provisioned.read) {
        floor = name[0] == 'R' ? "ReadCapacityUnits of ProvisionedThroughput"
                               : "WriteCapacityUnits of ProvisionedThroughput";
    }
    return *units >= least ||
           invalid(scope,
                   INVALID_PARAMETER "Requested %s for WarmThroughput for %s%.*s is lower than %s",
                   name, SUBJECT(index, "index "), floor);
}

bool read_throughput(Scope *scope, const Json *parent, const Table *table, Index *index)
{
    Throughput *throughput = &index->throughput;
    const Json *maximum = json_member(parent, "OnDemandThroughput");
    const Json *warm = json_member(parent, "WarmThroughput");
    TRY(read_provisioned(scope, json_member(parent, "ProvisionedThroughput"), table, index));
    TRY(read_maximum(scope, maximum, "MaxReadRequestUnits", table, index,
                     &throughput->maximum.read));
    TRY(read_maximum(scope, maximum, "MaxWriteRequestUnits", table, index,
                     &throughput->maximum.write));
    Rates least = table->on_demand ? ON_DEMAND_WARM : throughput->provisioned;
    return read_warm(scope, warm, "ReadUnitsPerSecond", index, least.read,
                     &throughput->warm.read) &&
           read_warm(scope, warm, "WriteUnitsPerSecond", index, least.write,
                     &throughput->warm.write);
}

/* The rest */

static bool read_stream(Scope *scope, const Json *json, Table *table)
{
    bool enable = json_boolean(json_member(json, "StreamEnabled"), false);
    const Json *view = json_member(json, "StreamViewType");
    if (enable != (view != NULL)) {
        static const char *const faults[2][2] = {
            {"Table is being created with a stream disabled, UpdateViewType should not be "
             "specified",
             "Table is being created with a stream enabled, UpdateViewType is required"},
            {"If stream is being disabled, then UpdateViewType must not be specified",
             "If stream is being enabled then UpdateViewType is required"}};
        return invalid(scope, INVALID_PARAMETER "%s", faults[exists(table)][enable]);
    }
    if (exists(table) && enable == table->stream.enabled) {
        return invalid(scope, "Table %s: TableName: %.*s",
                       enable ? "already has an enabled stream" : "has no stream to disable",
                       SLICE_FORMAT(table->name));
    }
    if (enable) {
        table->stream = (StreamSetting){.view = choice_of(view, stream_view_names, 0)};
    }
    table->stream.enabled = enable;
    return true;
}

/* NULL if the specification is sound and changes something. */
static const char *encryption_fault(const Table *table, bool enable, Slice type, Slice key)
{
    if (!enable && (type.data || key.data)) {
        return type.data ? "SSEType can not be specified if Enabled is false"
                         : "KMSMasterKeyId can not be specified if Enabled is false";
    }
    if (slice_equals(type, SLICE("AES256"))) {
        return "SSEType AES256 is not supported";
    }
    if (key.data && !type.data) {
        return "SSEType KMS is required if KMSMasterKeyId is specified";
    }
    if (exists(table) && !enable && !table->encryption_key.data) {
        return "Table is already encrypted by default";
    }
    if (exists(table) && slice_starts_with(key, SLICE("arn:")) &&
        slice_equals(key, table->encryption_key)) {
        return "Table is already encrypted with given KMSMasterKeyId. Use KMSMasterKeyId parameter "
               "if you want to change Master Key";
    }
    return NULL;
}

bool read_encryption(Scope *scope, const Json *json, Table *table)
{
    if (!json) {
        return true;
    }
    Slice type = json_text(json_member(json, "SSEType"));
    Slice key = json_text(json_member(json, "KMSMasterKeyId"));
    bool enable = json_boolean(json_member(json, "Enabled"), json->count > 0);
    const char *fault = encryption_fault(table, enable, type, key);
    table->encryption_key = key.data || !enable ? key : SLICE("alias/aws/dynamodb");
    return !fault || invalid(scope, INVALID_PARAMETER "%s", fault);
}

bool read_settings(Scope *scope, const Json *parent, Table *table)
{
    const Json *stream = json_member(parent, "StreamSpecification");
    const Json *table_class = json_member(parent, "TableClass");
    if (table_class) {
        table->table_class = CLASS_STANDARD + choice_of(table_class, table_class_names, 0);
    }
    table->deletion_protection =
        json_boolean(json_member(parent, "DeletionProtectionEnabled"), table->deletion_protection);
    return (!stream || read_stream(scope, stream, table)) &&
           read_encryption(scope, json_member(parent, "SSESpecification"), table);
}
