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

static bool read_provisioned(Scope *scope, const Json *json, const Table *table, Index *index)
{
    Rates *rates = &index->throughput.provisioned;
    bool is_table = index->kind == INDEX_PRIMARY;
    if (table->on_demand) {
        *rates = (Rates){0};
        if (json && is_table) {
            return invalid(scope,
                           INVALID_PARAMETER "Neither ReadCapacityUnits nor WriteCapacityUnits can "
                                             "be specified when BillingMode is PAY_PER_REQUEST");
        }
        return !json ||
               invalid(scope,
                       INVALID_PARAMETER "ProvisionedThroughput should not be specified for "
                                         "index: %.*s when BillingMode is PAY_PER_REQUEST",
                       SLICE_FORMAT(index->name));
    }
    TRY(read_units(scope, json, "ReadCapacityUnits", &rates->read));
    TRY(read_units(scope, json, "WriteCapacityUnits", &rates->write));
    if (rates->read == 0 && is_table) {
        return invalid(scope,
                       INVALID_PARAMETER "ReadCapacityUnits and WriteCapacityUnits must both "
                                         "be specified when BillingMode is PROVISIONED");
    }
    return rates->read > 0 ||
           invalid(scope,
                   INVALID_PARAMETER "ProvisionedThroughput must be specified for index: %.*s",
                   SLICE_FORMAT(index->name));
}

/* -1 removes the cap. */
static bool read_maximum(Scope *scope, const Json *json, const char *name, const Table *table,
                         int64_t *units)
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
    if (given && *units < 1 && *units != -1) {
        return invalid(scope,
                       INVALID_PARAMETER
                       "Requested %s for OnDemandThroughput for table is outside of valid range",
                       name);
    }
    *units = MAX(*units, 0);
    return true;
}

/* Warm throughput follows the most that was ever provided for, and never falls. */
static bool read_warm(Scope *scope, const Json *json, const char *name, int64_t least,
                      int64_t *units)
{
    least = MAX(least, *units);
    *units = least;
    TRY(read_units(scope, json, name, units));
    return *units >= least ||
           invalid(scope,
                   INVALID_PARAMETER
                   "Requested %s for WarmThroughput for table is lower than current "
                   "WarmThroughput, decreasing WarmThroughput is not supported",
                   name);
}

bool read_throughput(Scope *scope, const Json *parent, const Table *table, Index *index)
{
    Throughput *throughput = &index->throughput;
    const Json *maximum = json_member(parent, "OnDemandThroughput");
    const Json *warm = json_member(parent, "WarmThroughput");
    TRY(read_provisioned(scope, json_member(parent, "ProvisionedThroughput"), table, index));
    TRY(read_maximum(scope, maximum, "MaxReadRequestUnits", table, &throughput->maximum.read));
    TRY(read_maximum(scope, maximum, "MaxWriteRequestUnits", table, &throughput->maximum.write));
    Rates least = table->on_demand ? ON_DEMAND_WARM : throughput->provisioned;
    return read_warm(scope, warm, "ReadUnitsPerSecond", least.read, &throughput->warm.read) &&
           read_warm(scope, warm, "WriteUnitsPerSecond", least.write, &throughput->warm.write);
}

/* The rest */

static bool read_stream(Scope *scope, const Json *json, Table *table)
{
    bool enable = json_boolean(json_member(json, "StreamEnabled"), false);
    const Json *view = json_member(json, "StreamViewType");
    bool table_exists = table->primary.space != 0;
    if (enable != (view != NULL)) {
        return invalid(scope, INVALID_PARAMETER "%s",
                       enable ? "StreamViewType is required when StreamEnabled is true"
                              : "StreamViewType cannot be specified when StreamEnabled is false");
    }
    if (table_exists && enable == table->stream.enabled) {
        return invalid(scope, "Table %s: TableName: %.*s",
                       enable ? "already has an enabled stream" : "does not have an enabled stream",
                       SLICE_FORMAT(table->name));
    }
    if (enable) {
        table->stream = (StreamSetting){.view = choice_of(view, stream_view_names, 0)};
    }
    table->stream.enabled = enable;
    return true;
}

bool read_encryption(Scope *scope, const Json *json, Table *table)
{
    if (!json) {
        return true;
    }
    Slice type = json_text(json_member(json, "SSEType"));
    Slice key = json_text(json_member(json, "KMSMasterKeyId"));
    if (!json_boolean(json_member(json, "Enabled"), false)) {
        table->encryption_key = (Slice){0};
        return (!type.data && !key.data) ||
               invalid(scope, INVALID_PARAMETER "SSEType can not be specified if Enabled is false");
    }
    if (slice_equals(type, SLICE("AES256"))) {
        return invalid(scope, INVALID_PARAMETER "SSEType AES256 is not supported");
    }
    table->encryption_key = key.data ? key : SLICE("alias/aws/dynamodb");
    return true;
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
