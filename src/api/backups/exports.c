/* exports.c: ExportTableToPointInTime, DescribeExport and ListExports. */
#include "api/backups/bucket_shapes.h"
#include "api/backups/source.h"
#include "api/registry.h"
#include "api/shapes.h"
#include "base/hash.h"
#include "db/copies/copy.h"
#include "db/copies/export/export_files.h"
#include "db/tables/tables.h"

#define MAX_LISTED 25
#define SHORTEST_PERIOD (15 * MINUTE)
#define LONGEST_PERIOD DAY

/* clang-format off */
static const Shape table_arn_shape = TEXT(1, 1024);

static const Shape incremental_shape = STRUCTURE("IncrementalExportSpecification",
    MEMBER("ExportFromTime", &time_shape),
    MEMBER("ExportToTime", &time_shape),
    MEMBER("ExportViewType", &(const Shape)ENUMERATION("NEW_IMAGE", "NEW_AND_OLD_IMAGES")));

static const Shape filter_shape = STRUCTURE("FilterSpecification",
    MEMBER("FilterExpression", &string_shape),
    MEMBER("ProjectionExpression", &string_shape),
    MEMBER("KeyConditionExpression", &string_shape),
    MEMBER("ExpressionAttributeNames", &attribute_names_shape),
    MEMBER("ExpressionAttributeValues", &item_shape));

static const Shape export_input = STRUCTURE("ExportTableToPointInTimeInput",
    NEEDED("TableArn", &table_arn_shape),
    MEMBER("ExportTime", &time_shape),
    MEMBER("ClientToken", &copy_token_shape),
    NEEDED("S3Bucket", &bucket_shape),
    MEMBER("S3BucketOwner", &bucket_owner_shape),
    MEMBER("S3Prefix", &bucket_prefix_shape),
    MEMBER("S3SseAlgorithm", &(const Shape)ENUMERATION("AES256", "KMS")),
    MEMBER("S3SseKmsKeyId", &(const Shape)TEXT(1, 2048)),
    MEMBER("ExportFormat", &(const Shape)ENUMERATION("DYNAMODB_JSON", "ION")),
    MEMBER("ExportType", &(const Shape)ENUMERATION("FULL_EXPORT", "INCREMENTAL_EXPORT")),
    MEMBER("IncrementalExportSpecification", &incremental_shape),
    MEMBER("FilterSpecification", &filter_shape));

static const Shape describe_input = STRUCTURE("DescribeExportInput",
    NEEDED("ExportArn", &copy_arn_shape));

static const Shape list_input = STRUCTURE("ListExportsInput",
    MEMBER("TableArn", &table_arn_shape),
    MEMBER("MaxResults", (&(const Shape){SHAPE_INTEGER, .minimum = AT(1), .maximum = AT(MAX_LISTED)})),
    MEMBER("NextToken", &string_shape));
/* clang-format on */

/* Describing */

static const char *const status_names[] = {[EXPORT_WRITING_ITEMS] = "IN_PROGRESS",
                                           [EXPORT_WRITING_MANIFESTS] = "IN_PROGRESS",
                                           [EXPORT_COMPLETED] = "COMPLETED",
                                           [EXPORT_FAILED] = "FAILED"};

static void put_summary(Call *call, const Export *export, bool with_type)
{
    Buffer *out = &call->reply;
    arn_put(out, "ExportArn", call, export->source.table_name, "export", export->id);
    json_put_string(out, "ExportStatus", status_names[export->stage]);
    if (with_type) {
        json_put_string(out, "ExportType", export->since ? "INCREMENTAL_EXPORT" : "FULL_EXPORT");
    }
}

static void put_contents(Buffer *out, const Export *export)
{
    if (export->since) {
        json_open_object(out, "IncrementalExportSpecification");
        json_put_time(out, "ExportFromTime", export->since);
        json_put_time(out, "ExportToTime", export->moment);
        json_put_string(out, "ExportViewType", export_view_name(export));
        json_close_object(out);
    } else {
        json_put_time(out, "ExportTime", export->moment);
    }
    if (export->filter.data) {
        json_put_raw(out, "FilterSpecification", export->filter);
    }
    json_put_string(out, "ExportFormat", "DYNAMODB_JSON");
}

static bool put_outcome(Buffer *out, const Export *export)
{
    if (export->stage >= EXPORT_COMPLETED) {
        json_put_time(out, "EndTime", export->ended);
    }
    put_text_if_given(out, "FailureCode", export->failure_code);
    put_text_if_given(out, "FailureMessage", export->failure_message);
    if (export->stage == EXPORT_COMPLETED) {
        Slice manifest;
        TRY(export_manifest_key(out->scope, export, &manifest));
        json_put_text(out, "ExportManifest", manifest);
        json_put_integer(out, "ItemCount", export->item_count);
        json_put_integer(out, "BilledSizeBytes", export->item_bytes);
    }
    return true;
}

static bool put_description(Call *call, const Export *export)
{
    Buffer *out = &call->reply;
    json_open_object(out, "ExportDescription");
    put_summary(call, export, export->type_given);
    json_put_time(out, "StartTime", export->started);
    arn_put(out, "TableArn", call, export->source.table_name, NULL, (Slice){0});
    json_put_text(out, "TableId", export->source.table_id);
    put_text_if_given(out, "ClientToken", export->token);
    json_put_text(out, "S3Bucket", export->bucket);
    put_text_if_given(out, "S3BucketOwner", export->bucket_owner);
    put_text_if_given(out, "S3Prefix", export->prefix);
    json_put_text(out, "S3SseAlgorithm", export->encryption);
    put_text_if_given(out, "S3SseKmsKeyId", export->encryption_key);
    put_contents(out, export);
    TRY(put_outcome(out, export));
    json_close_object(out);
    return true;
}

static bool describe(Call *call, Transaction *transaction)
{
    Slice given = body_text(call, "ExportArn");
    Arn arn;
    const Export *export;
    TRY(arn_parse_kind(given, "export", &arn) || invalid(call->scope, "Invalid Export ARN"));
    TRY(export_look_up(transaction, arn.table, arn.name, &export));
    return export ? put_description(call, export)
                  : fail(call->scope, ERROR_EXPORT_NOT_FOUND, "Export not found: %s", given.data);
}

/* Starting */

static bool check_table_arn(Call *call)
{
    Slice given = body_text(call, "TableArn");
    Arn arn;
    return !given.data || arn_parse_kind(given, "", &arn) ||
           invalid(call->scope, INVALID_PARAMETER "tableArn is not a valid ARN");
}

static bool check_type(Call *call)
{
    const Json *period = json_member(call->body, "IncrementalExportSpecification");
    Slice type = body_text(call, "ExportType");
    const char *fault = NULL;
    if (!slice_equals(type, SLICE("INCREMENTAL_EXPORT"))) {
        TRY(!period ||
            invalid(call->scope, INVALID_REQUEST "%s",
                    type.data ? "When Export Type is Full Export , Incremental Export "
                                "Specification should not be provided"
                              : "Export Type expected to be Incremental Export when incremental "
                                "export specification is provided"));
    } else if (!period) {
        fault = "Incremental Export Specification expected when export type is set as "
                "Incremental Export";
    } else if (!json_member(period, "ExportFromTime")) {
        fault = "ExportFromTime must be provided in IncrementalExportSpecification";
    } else if (json_member(call->body, "ExportTime")) {
        fault = "ExportTime should not be provided for an Incremental Export";
    }
    return !fault || invalid(call->scope, INVALID_REQUEST "%s", fault);
}

static bool decode_export(Call *call)
{
    const Json *period = json_member(call->body, "IncrementalExportSpecification");
    const Json *filter = json_member(call->body, "FilterSpecification");
    Slice encryption = body_text(call, "S3SseAlgorithm");
    Slice request;
    Export *export;
    TRY(check_table_arn(call) && check_type(call));
    TRY(text_of_tree(call->scope, call->body, &request));
    TRY(call->arguments = export = NEW(call->scope, Export, 1));
    *export = (Export){.without_old_images = slice_equals_text(
                           json_text(json_member(period, "ExportViewType")), "NEW_IMAGE"),
                       .bucket = body_text(call, "S3Bucket"),
                       .prefix = body_text(call, "S3Prefix"),
                       .token = body_text(call, "ClientToken"),
                       .digest = hash_bytes(request),
                       .type_given = json_member(call->body, "ExportType"),
                       .bucket_owner = body_text(call, "S3BucketOwner"),
                       .encryption = encryption.data ? encryption : SLICE("AES256"),
                       .encryption_key = body_text(call, "S3SseKmsKeyId")};
    if (export->encryption_key.data && !slice_equals(encryption, SLICE("KMS"))) {
        return invalid(call->scope,
                       INVALID_REQUEST "KMS Key Id is not supported for this encryption type");
    }
    if (slice_equals(body_text(call, "ExportFormat"), SLICE("ION"))) {
        return invalid(call->scope, "stator does not write Amazon Ion. Use the ExportFormat "
                                    "DYNAMODB_JSON.");
    }
    return !filter || text_of_tree(call->scope, filter, &export->filter);
}

/* NULL if an incremental export can cover it. */
static const char *fault_of_period(const Export *export, Time earliest, Time now)
{
    if (export->since < earliest) {
        return "Incremental export period from time cannot be less than the earliest restorable "
               "time";
    }
    if (export->moment > now) {
        return "Incremental export period to time cannot be greater than the current time";
    }
    if (export->moment - export->since < SHORTEST_PERIOD) {
        return "Difference between export period from time and export period to time is less "
               "than 15 minutes";
    }
    if (export->moment - export->since > LONGEST_PERIOD) {
        return "Difference between export period from time and export period to time is more "
               "than 24 hours";
    }
    return NULL;
}

static bool read_times(Call *call, Transaction *transaction, const Table *table, Export *export)
{
    const Json *period = json_member(call->body, "IncrementalExportSpecification");
    Time earliest = history_earliest(transaction, table);
    Time now = transaction_now(transaction);
    const char *fault;
    if (period) {
        export->since = time_of(json_member(period, "ExportFromTime"), 0);
        export->moment = time_of(json_member(period, "ExportToTime"), now);
        fault = fault_of_period(export, earliest, now);
    } else {
        export->moment = time_of(json_member(call->body, "ExportTime"), now);
        fault = export->moment < earliest || export->moment > now ? "Export Time is invalid" : NULL;
    }
    return !fault || fail(call->scope, ERROR_INVALID_EXPORT_TIME, "%s", fault);
}

static bool start(Call *call, Transaction *transaction)
{
    Export export = *(const Export *)call->arguments;
    const Export *earlier;
    TRY(export_find_repeat(transaction, &export, &earlier));
    if (earlier) {
        return put_description(call, earlier);
    }
    const Table *table;
    TRY(find_source_table(transaction, body_text(call, "TableArn"), &table));
    TRY(check_recovery_is_on(call->scope, table) && read_times(call, transaction, table, &export));
    Buffer arn = buffer_in(call->scope);
    arn_append(&arn, call, table->name, NULL, (Slice){0});
    return buffer_finish(&arn, &export.table_arn) && export_start(transaction, table, &export) &&
           put_description(call, &export);
}

/* Listing */

/* Newest first, so the token is the id that all of the next page's come before. */
static bool list(Call *call, Transaction *transaction)
{
    Slice table_arn = body_text(call, "TableArn");
    Slice before = body_text(call, "NextToken");
    int64_t room = json_integer(json_member(call->body, "MaxResults"), MAX_LISTED);
    const Table *table = NULL;
    Names ids = {0};
    if (before.data && !copy_id_is_valid(before)) {
        return invalid(call->scope, INVALID_REQUEST "Provided nextToken is invalid");
    }
    TRY(!table_arn.data || table_look_up(transaction, table_name_in(table_arn), &table));
    TRY((table_arn.data && !table) || catalog_list(transaction, &export_entry, (Slice){0}, &ids));

    Slice last = {0};
    json_open_array(&call->reply, "ExportSummaries");
    for (size_t i = ids.count; i-- > 0 && room >= 0;) {
        if (before.data && slice_compare(ids.names[i], before) >= 0) {
            continue;
        }
        const Export *export;
        TRY(CATALOG_GET(transaction, &export_entry, ids.names[i], &export));
        bool is_listed = table ? slice_equals(table->id, export->source.table_id)
                               : grant_covers_table(transaction->grant, export->source.table_name);
        if (is_listed && room-- > 0) {
            last = export->id;
            json_open_object(&call->reply, NULL);
            put_summary(call, export, true);
            json_close_object(&call->reply);
        }
    }
    json_close_array(&call->reply);
    if (room < 0) {
        json_put_text(&call->reply, "NextToken", last);
    }
    return true;
}

static const Operation rows[] = {
    OPERATION("ExportTableToPointInTime", .input = &export_input, .access = ACCESS_ADMIN,
              .mode = STORE_WRITE, .decode = decode_export, .run = start),
    OPERATION("DescribeExport", .input = &describe_input, .run = describe),
    OPERATION("ListExports", .input = &list_input, .mode = STORE_LONG_READ,
              .decode = check_table_arn, .run = list),
};

const OperationGroup exports_operations = OPERATION_GROUP(rows);
