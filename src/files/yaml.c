#include "files/yaml.h"

#include <yaml.h>

/* An alias repeats its anchor's nodes, so a small file can stand for very many. */
#define MAX_NODES 1000000
#define MAX_DEPTH 100

typedef struct {
    Scope *scope;
    yaml_document_t document;
    size_t nodes;
} Reader;

static bool read_node(Reader *reader, int index, int depth, Json *json);

static bool add_child(Reader *reader, int index, int depth, Json *parent, Json ***link)
{
    Json *child;
    TRY((child = NEW(reader->scope, Json, 1)) && read_node(reader, index, depth + 1, child));
    **link = child;
    *link = &child->next;
    parent->count++;
    return true;
}

/* Puts the members of `other` first, so that the object's own win. */
static void merge(Json *object, Json *other)
{
    if (other->type == JSON_ARRAY) {
        for (Json *element = other->first; element; element = element->next) {
            merge(object, element);
        }
    } else if (other->type == JSON_OBJECT && other->first) {
        Json *last = other->first;
        while (last->next) {
            last = last->next;
        }
        last->next = object->first;
        object->first = other->first;
        object->count += other->count;
    }
}

static bool read_mapping(Reader *reader, const yaml_node_t *node, int depth, Json *json)
{
    Json **link = &json->first;
    Json merged = {.type = JSON_OBJECT};
    json->type = JSON_OBJECT;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        Json key = {0};
        TRY(read_node(reader, pair->key, depth + 1, &key));
        TRY(key.type == JSON_STRING || invalid(reader->scope, "A mapping's key must be text"));
        if (slice_equals(key.text, SLICE("<<"))) {
            Json other = {0};
            TRY(read_node(reader, pair->value, depth + 1, &other));
            merge(&merged, &other);
        } else {
            TRY(add_child(reader, pair->value, depth, json, &link));
            CONTAINER_OF(link, Json, next)->name = key.text;
        }
    }
    merge(json, &merged);
    return true;
}

static bool read_node(Reader *reader, int index, int depth, Json *json)
{
    Scope *scope = reader->scope;
    const yaml_node_t *node = yaml_document_get_node(&reader->document, index);
    const char *tag = (const char *)node->tag;
    TRY((depth < MAX_DEPTH && ++reader->nodes < MAX_NODES) ||
        invalid(scope, "The document is too deep or too large"));
    if (tag[0] == '!' && tag[1]) {
        *json = (Json){.type = JSON_OBJECT, .count = 1, .first = NEW(scope, Json, 1)};
        TRY(json = json->first);
        TRY(scope_format(scope, &json->name, "%s%s", strcmp(tag, "!Ref") ? "Fn::" : "", tag + 1));
    }
    if (node->type == YAML_MAPPING_NODE) {
        return read_mapping(reader, node, depth, json);
    }
    if (node->type == YAML_SCALAR_NODE) {
        json->type = JSON_STRING;
        Slice text = {(const char *)node->data.scalar.value, node->data.scalar.length};
        return scope_copy(scope, text, &json->text);
    }
    Json **link = &json->first;
    json->type = JSON_ARRAY;
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        TRY(add_child(reader, *item, depth, json, &link));
    }
    return true;
}

bool yaml_read(Scope *scope, Slice text, Json **root, int64_t *line)
{
    yaml_parser_t parser;
    Reader reader = {.scope = scope};
    TRY(*root = NEW(scope, Json, 1));
    TRY(yaml_parser_initialize(&parser) || out_of_memory(scope));
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.length);
    bool succeeded = yaml_parser_load(&parser, &reader.document) ||
                     invalid(scope, "This is not valid YAML: %s",
                             parser.problem ? parser.problem : "it is too large");
    *line = (int64_t)parser.problem_mark.line + 1;
    if (succeeded) {
        succeeded =
            !yaml_document_get_root_node(&reader.document) || read_node(&reader, 1, 0, *root);
        yaml_document_delete(&reader.document);
    }
    yaml_parser_delete(&parser);
    return succeeded;
}
