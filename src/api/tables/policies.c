#include "api/tables/policies.h"

#include "api/arn.h"
#include "api/registry.h"
#include "api/shapes.h"
#include "base/random.h"
#include "db/tables/streams/stream.h"
#include "db/tables/tables.h"

#include <inttypes.h>

#define MAX_POLICY_SIZE (20 * KILOBYTE)

/* clang-format off */
static const Shape arn_shape = TEXT(1, 1283);
static const Shape revision_shape = TEXT(1, 255);

static const Shape put_input = STRUCTURE("PutResourcePolicyInput",
    NEEDED("ResourceArn", &arn_shape),
    NEEDED("Policy", &string_shape),
    MEMBER("ExpectedRevisionId", &revision_shape),
    MEMBER("ConfirmRemoveSelfResourceAccess", &boolean_shape));

static const Shape get_input = STRUCTURE("GetResourcePolicyInput",
    NEEDED("ResourceArn", &arn_shape));

static const Shape delete_input = STRUCTURE("DeleteResourcePolicyInput",
    NEEDED("ResourceArn", &arn_shape),
    MEMBER("ExpectedRevisionId", &revision_shape));
/* clang-format on */

bool read_policy(Call *call, const Json *json, Policy *policy)
{
    Scope *scope = call->scope;
    if (!json) {
        return true;
    }
    if (database_options(call->database)->verifies_signatures) {
        return invalid(scope,
                       "stator does not evaluate resource policies, so it refuses them while it "
                       "verifies signatures. Limit the keys in the credentials file instead.");
    }
    if (json->text.length > MAX_POLICY_SIZE) {
        return invalid(scope, INVALID_PARAMETER "Maximum policy size of %zu bytes exceeded",
                       MAX_POLICY_SIZE);
    }
    Json *document;
    bool parsed = json_parse(scope, json->text, &document);
    TRY(parsed || scope->error.type == ERROR_SERIALIZATION ||
        scope->error.type == ERROR_VALIDATION);
    if (!parsed || !json_member(document, "Statement")) {
        return invalid(scope, INVALID_PARAMETER
                       "Invalid policy document: it must be JSON with a Statement");
    }
    if (policy->document.data && slice_equals(policy->document, json->text)) {
        return true;
    }
    policy->document = json->text;
    return scope_format(scope, &policy->revision, "%013" PRIu64, random_number() % 10000000000000);
}

/* A copy of the table or of the stream, and the policy within it. */
typedef struct {
    Table *table;
    Stream stream;
    Policy *policy;
} Resource;

static bool open_resource(Call *call, Transaction *transaction, Resource *resource)
{
    Arn arn;
    TRY(read_resource_arn(call, &arn));
    *resource = (Resource){.policy = &resource->stream.policy};
    if (arn.kind.length > 0) {
        const Stream *stream;
        TRY(stream_look_up(transaction, arn.table, arn.name, &stream));
        if (!stream) {
            return fail(call->scope, ERROR_RESOURCE_NOT_FOUND,
                        "Requested resource not found: Stream: %.*s not found for Table: %.*s",
                        SLICE_FORMAT(arn.name), SLICE_FORMAT(arn.table));
        }
        resource->stream = *stream;
        return true;
    }
    TRY(table_edit(transaction, arn.table, &resource->table));
    resource->policy = &resource->table->policy;
    return true;
}

static bool refuse_missing(Call *call)
{
    return fail(call->scope, ERROR_POLICY_NOT_FOUND,
                "Resource-based policy not found for the provided ResourceArn: %s%s",
                body_text(call, "ResourceArn").data,
                body_text(call, "ExpectedRevisionId").data ? " and ExpectedRevisionId" : "");
}

static bool open_as_expected(Call *call, Transaction *transaction, Resource *resource)
{
    Slice expected = body_text(call, "ExpectedRevisionId");
    TRY(open_resource(call, transaction, resource));
    Slice current =
        resource->policy->document.data ? resource->policy->revision : SLICE("NO_POLICY");
    return !expected.data || slice_equals(expected, current) || refuse_missing(call);
}

static bool save(Transaction *transaction, const Resource *resource)
{
    return resource->table ? table_save(transaction, resource->table)
                           : stream_save(transaction, &resource->stream);
}

static bool put(Call *call, Transaction *transaction)
{
    Resource resource;
    TRY(open_as_expected(call, transaction, &resource));
    TRY(read_policy(call, json_member(call->body, "Policy"), resource.policy));
    json_put_text(&call->reply, "RevisionId", resource.policy->revision);
    return save(transaction, &resource);
}

static bool get(Call *call, Transaction *transaction)
{
    Resource resource;
    TRY(open_resource(call, transaction, &resource));
    TRY(resource.policy->document.data || refuse_missing(call));
    json_put_text(&call->reply, "Policy", resource.policy->document);
    json_put_text(&call->reply, "RevisionId", resource.policy->revision);
    return true;
}

static bool delete_policy(Call *call, Transaction *transaction)
{
    Resource resource;
    TRY(open_as_expected(call, transaction, &resource));
    if (!resource.policy->document.data) {
        return true;
    }
    json_put_text(&call->reply, "RevisionId", resource.policy->revision);
    *resource.policy = (Policy){0};
    return save(transaction, &resource);
}

static const Operation rows[] = {
    OPERATION("PutResourcePolicy", ADMINISTERS, .input = &put_input, .run = put),
    OPERATION("GetResourcePolicy", .input = &get_input, .run = get),
    OPERATION("DeleteResourcePolicy", ADMINISTERS, .input = &delete_input, .run = delete_policy),
};

const OperationGroup policies_operations = OPERATION_GROUP(rows);
