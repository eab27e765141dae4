/* schema_find.c: finding the tables in a document. */
#include "base/json_write.h"
#include "cli/load/schema.h"
#include "cli/load/template.h"

/* What the CDK puts after a construct's name. */
#define CDK_HASH_LENGTH 8

static const Json *described_table(const Json *document)
{
    const Json *table = json_member(document, "Table");
    table = table ? table : json_member(document, "TableDescription");
    table = table ? table : document;
    const Json *key = json_member(table, "KeySchema");
    return key && key->type == JSON_ARRAY ? table : NULL;
}

static const Json *resources_of(const Json *document)
{
    const Json *inner = json_member(document, "resources");
    const Json *resources = json_member(inner ? inner : document, "Resources");
    JSON_EACH(resource, resources) {
        /* Items may have a list of such things, as Security Hub's findings do. */
        if (resources->type == JSON_OBJECT &&
            slice_starts_with(json_text(json_member(resource, "Type")), SLICE("AWS::"))) {
            return resources;
        }
    }
    return NULL;
}

static const Json *models_of(const Json *document)
{
    const Json *models = json_member(document, "DataModel");
    return json_member(json_first(models), "KeyAttributes") ? models : NULL;
}

bool is_schema(const Json *document)
{
    return described_table(document) || resources_of(document) || models_of(document);
}

static bool finish_properties(Buffer *out, Schema *schema)
{
    Slice text;
    Json *properties;
    json_close_object(out);
    TRY(buffer_finish(out, &text) && json_parse(out->scope, text, &properties));
    schema->properties = properties;
    return true;
}

static void put_members(Buffer *out, const Json *object)
{
    JSON_EACH(member, object) {
        json_put_name(out, member->name);
        json_put_tree(out, NULL, member);
    }
}

static void put_pair(Buffer *out, Slice attribute, const char *member, const char *value)
{
    json_open_object(out, NULL);
    json_put_text(out, "AttributeName", attribute);
    json_put_string(out, member, value);
    json_close_object(out);
}

/* Templates */

/* SAM writes tags as a map. */
static void put_tag_list(Buffer *out, const Json *tags)
{
    json_open_array(out, "Tags");
    JSON_EACH(tag, tags) {
        json_open_object(out, NULL);
        json_put_text(out, "Key", tag->name);
        json_put_tree(out, "Value", tag);
        json_close_object(out);
    }
    json_close_array(out);
}

/* SAM's table of one key, which is the string `id` unless it says otherwise. */
static bool read_simple_table(Scope *scope, Schema *schema)
{
    const Json *key = json_member(schema->properties, "PrimaryKey");
    Slice name = SLICE("id");
    Slice type;
    TRY(!key || template_resolve(scope, schema->template, json_member(key, "Name"), &name));
    TRY(template_resolve(scope, schema->template, json_member(key, "Type"), &type));
    Buffer out = buffer_in(scope);
    json_open_object(&out, NULL);
    put_members(&out, schema->properties);
    put_tag_list(&out, json_member(schema->properties, "Tags"));
    json_open_array(&out, "KeySchema");
    put_pair(&out, name, "KeyType", "HASH");
    json_close_array(&out);
    json_open_array(&out, "AttributeDefinitions");
    put_pair(&out, name, "AttributeType", (char[]){type.length ? type.data[0] : 'S', '\0'});
    json_close_array(&out);
    return finish_properties(&out, schema);
}

static Slice without_cdk_hash(Slice id)
{
    size_t length = id.length - CDK_HASH_LENGTH;
    bool has_hash = id.length >= CDK_HASH_LENGTH + 3 &&
                    strspn(id.data + length, "0123456789ABCDEF") == CDK_HASH_LENGTH;
    return has_hash ? (Slice){id.data, length} : id;
}

static bool add_resource(Buffer *schemas, const Json *template, const Json *resource)
{
    Slice type = json_text(json_member(resource, "Type"));
    bool is_simple = slice_equals(type, SLICE("AWS::Serverless::SimpleTable"));
    if (!is_simple && !slice_equals(type, SLICE("AWS::DynamoDB::Table")) &&
        !slice_equals(type, SLICE("AWS::DynamoDB::GlobalTable"))) {
        return true;
    }
    Schema schema = {.properties = json_member(resource, "Properties"), .template = template};
    const Json *name = json_member(schema.properties, "TableName");
    TRY(template_resolve(schemas->scope, template, name, &schema.name));
    schema.name = schema.name.data ? schema.name : without_cdk_hash(resource->name);
    TRY(!is_simple || read_simple_table(schemas->scope, &schema));
    BUFFER_PUSH(schemas, schema);
    return true;
}

/* NoSQL Workbench */

static bool is_listed(const Buffer *attributes, Slice name)
{
    for (size_t i = 0; i < BUFFER_COUNT(attributes, Json); i++) {
        const Json *attribute = &BUFFER_ELEMENTS(attributes, Json)[i];
        if (slice_equals(name, json_text(json_member(attribute, "AttributeName")))) {
            return true;
        }
    }
    return false;
}

/* Writes the KeySchema, and adds to the attributes that need a definition. */
static void put_model_key(Buffer *out, const Json *owner, Buffer *attributes)
{
    static const char *const parts[][2] = {{"PartitionKey", "HASH"}, {"SortKey", "RANGE"}};
    json_open_array(out, "KeySchema");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const Json *attribute = json_member(json_member(owner, "KeyAttributes"), parts[i][0]);
        Slice name = json_text(json_member(attribute, "AttributeName"));
        if (name.length == 0) {
            continue;
        }
        put_pair(out, name, "KeyType", parts[i][1]);
        if (!is_listed(attributes, name)) {
            BUFFER_PUSH(attributes, *attribute);
        }
    }
    json_close_array(out);
}

static bool add_model(Buffer *schemas, const Json *model)
{
    Schema schema = {.name = json_text(json_member(model, "TableName")), .model = model};
    Buffer attributes = buffer_in(schemas->scope);
    Buffer out = buffer_in(schemas->scope);
    json_open_object(&out, NULL);
    put_model_key(&out, model, &attributes);
    json_open_array(&out, "GlobalSecondaryIndexes");
    JSON_EACH(index, json_member(model, "GlobalSecondaryIndexes")) {
        json_open_object(&out, NULL);
        put_members(&out, index);
        put_model_key(&out, index, &attributes);
        json_close_object(&out);
    }
    json_close_array(&out);
    json_open_array(&out, "AttributeDefinitions");
    for (size_t i = 0; i < BUFFER_COUNT(&attributes, Json); i++) {
        json_put_tree(&out, NULL, &BUFFER_ELEMENTS(&attributes, Json)[i]);
    }
    json_close_array(&out);
    TRY(!attributes.failed && finish_properties(&out, &schema));
    BUFFER_PUSH(schemas, schema);
    return true;
}

bool schemas_find(Buffer *schemas, const Json *document)
{
    Schema schema = {.properties = described_table(document)};
    if (schema.properties) {
        schema.name = json_text(json_member(schema.properties, "TableName"));
        BUFFER_PUSH(schemas, schema);
    }
    JSON_EACH(resource, resources_of(document)) {
        TRY(add_resource(schemas, document, resource));
    }
    JSON_EACH(model, models_of(document)) {
        TRY(add_model(schemas, model));
    }
    return !schemas->failed;
}
