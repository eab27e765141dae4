#include "api/tables/tags.h"

#include "api/arn.h"
#include "api/registry.h"
#include "api/shapes.h"
#include "db/tables/tables.h"

#include <ctype.h>

#define MAX_TAGS 50

/* clang-format off */
static const Shape key_shape = TEXT(1, 128);
static const Shape tag_shape = STRUCTURE("Tag",
    NEEDED("Key", &key_shape),
    NEEDED("Value", &(const Shape)TEXT(0, 256)));
const Shape tags_shape = LIST_OF(&tag_shape);

#define RESOURCE_MEMBER NEEDED_OR("ResourceArn", &string_shape, "Invalid TableArn")

static const Shape tag_input = STRUCTURE("TagResourceInput",
    RESOURCE_MEMBER,
    NEEDED("Tags", &tags_shape));

static const Shape untag_input = STRUCTURE("UntagResourceInput",
    RESOURCE_MEMBER,
    NEEDED("TagKeys", &(const Shape)LIST_OF(&key_shape)));

static const Shape list_input = STRUCTURE("ListTagsOfResourceInput",
    RESOURCE_MEMBER,
    MEMBER("NextToken", &string_shape));
/* clang-format on */

/* The table's tag count if it has no such tag. */
static size_t find_tag(const Table *table, Slice key)
{
    size_t position = 0;
    while (position < table->tag_count && !slice_equals(table->tags[position].key, key)) {
        position++;
    }
    return position;
}

/* Letters and digits of any script, white space, and a little punctuation. */
static bool check_tag_text(Scope *scope, const char *part, Slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        unsigned char letter = (unsigned char)text.data[i];
        if (iscntrl(letter) ? !isspace(letter) : ispunct(letter) && !strchr("+-=._:/@", letter)) {
            return invalid(scope, "The Tag %s provided is invalid, %s: %s", part, part, text.data);
        }
    }
    return true;
}

bool read_tags(Scope *scope, const Json *tags, Table *table)
{
    Tag *all;
    TRY(all = NEW(scope, Tag, MAX_TAGS));
    for (size_t i = 0; i < table->tag_count; i++) {
        all[i] = table->tags[i];
    }
    table->tags = all;
    uint64_t given = 0;
    JSON_EACH(json, tags) {
        Tag tag = {member_text(json, "Key"), member_text(json, "Value")};
        size_t position = find_tag(table, tag.key);
        TRY(check_tag_text(scope, "Key", tag.key) && check_tag_text(scope, "Value", tag.value));
        if (slice_starts_with(tag.key, SLICE("aws:"))) {
            return invalid(scope, "Tag Key cannot be prefixed with aws:, Key: %s", tag.key.data);
        }
        if (position == MAX_TAGS) {
            return invalid(scope,
                           "Number of Tags exceed the current limit for the provided ResourceArn");
        }
        if (given >> position & 1) {
            return invalid(scope,
                           "Duplicate Tag Keys provided as input: Duplicate Tag Key found %s",
                           tag.key.data);
        }
        given |= (uint64_t)1 << position;
        table->tag_count += position == table->tag_count;
        all[position] = tag;
    }
    return true;
}

static bool decode_resource(Call *call)
{
    Slice text = body_text(call, "ResourceArn");
    Arn *arn;
    TRY(call->arguments = arn = NEW(call->scope, Arn, 1));
    if (!slice_starts_with(text, SLICE("arn:"))) {
        return invalid(call->scope, INVALID_PARAMETER "ARNs must start with 'arn:': %s", text.data);
    }
    return (arn_parse(text, arn) && arn->kind.length == 0 && arn->table.length >= 3) ||
           invalid(call->scope, "Invalid TableArn: Invalid ResourceArn provided as input %s",
                   text.data);
}

static bool edit_tagged(Call *call, Transaction *transaction, Table **table)
{
    Slice text = body_text(call, "ResourceArn");
    const Arn *arn = call->arguments;
    if (table_edit(transaction, arn->table, table)) {
        return true;
    }
    TRY(call->scope->error.type == ERROR_RESOURCE_NOT_FOUND);
    /* AWS does not tell one account what another lacks. */
    if (!strstr(text.data, ":" ACCOUNT ":")) {
        return fail(call->scope, ERROR_ACCESS_DENIED, "Access is denied");
    }
    if (call->operation->input == &untag_input) {
        return fail(call->scope, ERROR_RESOURCE_NOT_FOUND, "Requested resource not found");
    }
    return fail(call->scope, ERROR_RESOURCE_NOT_FOUND,
                "Requested resource not found: ResourcArn: %s not found", text.data);
}

static bool tag(Call *call, Transaction *transaction)
{
    const Json *tags = json_member(call->body, "Tags");
    if (tags->count == 0) {
        return invalid(call->scope, "Atleast one Tag needs to be provided as Input.");
    }
    Table *table;
    return edit_tagged(call, transaction, &table) && read_tags(call->scope, tags, table) &&
           table_save(transaction, table);
}

static bool untag(Call *call, Transaction *transaction)
{
    const Json *keys = json_member(call->body, "TagKeys");
    if (keys->count == 0) {
        return invalid(call->scope, "Atleast one Tag Key needs to be provided as Input.");
    }
    Table *table;
    TRY(edit_tagged(call, transaction, &table));
    JSON_EACH(key, keys) {
        size_t position = find_tag(table, key->text);
        if (position < table->tag_count) {
            table->tags[position] = table->tags[--table->tag_count];
        }
    }
    return table_save(transaction, table);
}

static bool list(Call *call, Transaction *transaction)
{
    Table *table;
    TRY(edit_tagged(call, transaction, &table));
    json_open_array(&call->reply, "Tags");
    for (size_t i = 0; i < table->tag_count; i++) {
        json_open_object(&call->reply, NULL);
        json_put_text(&call->reply, "Key", table->tags[i].key);
        json_put_text(&call->reply, "Value", table->tags[i].value);
        json_close_object(&call->reply);
    }
    json_close_array(&call->reply);
    return true;
}

static const Operation rows[] = {
    OPERATION("TagResource", ADMINISTERS, .input = &tag_input, .decode = decode_resource,
              .run = tag),
    OPERATION("UntagResource", ADMINISTERS, .input = &untag_input, .decode = decode_resource,
              .run = untag),
    OPERATION("ListTagsOfResource", .input = &list_input, .decode = decode_resource, .run = list),
};

const OperationGroup tags_operations = OPERATION_GROUP(rows);
