#include "api/shape_types.h"

#include "base/base64.h"

#include <strings.h>

/* The messages are those of AWS's Java deserializer. */
#define refuse(scope, ...) fail(scope, ERROR_SERIALIZATION, __VA_ARGS__)
#define MODEL "com.amazonaws.dynamodb.v20120810."
#define UNEXPECTED_OBJECT "Start of structure or map found where not expected"
#define PARAMETERIZED "sun.reflect.generics.reflectiveObjects.ParameterizedTypeImpl"

static const char *token_name(const Json *json)
{
    switch (json->type) {
    case JSON_TRUE:
        return "TRUE_VALUE";
    case JSON_FALSE:
        return "FALSE_VALUE";
    case JSON_STRING:
        return "STRING_VALUE";
    default:
        return strpbrk(json->text.data, ".eE") ? "DECIMAL_VALUE" : "NUMBER_VALUE";
    }
}

static bool refuse_as_scalar(Scope *scope, ShapeKind kind, const Json *json)
{
    static const char *const names[] = {[SHAPE_STRING] = "String",
                                        [SHAPE_BOOLEAN] = "Boolean",
                                        [SHAPE_INTEGER] = "Integer",
                                        [SHAPE_LONG] = "Long",
                                        [SHAPE_DOUBLE] = "Double"};
    if (json->type == JSON_OBJECT) {
        return refuse(scope, UNEXPECTED_OBJECT);
    }
    if (kind == SHAPE_BLOB) {
        return refuse(scope, "%s",
                      json->type == JSON_ARRAY
                          ? "Unrecognized collection type class java.nio.ByteBuffer"
                          : "only base-64-encoded strings are convertible to bytes");
    }
    if (json->type == JSON_ARRAY) {
        return refuse(scope, "Unrecognized collection type class java.lang.%s", names[kind]);
    }
    return refuse(scope, "%s cannot be converted to %s", token_name(json), names[kind]);
}

static bool refuse_as_container(Scope *scope, const Shape *shape, ShapeKind holder,
                                const Json *json)
{
    if (json->type == JSON_OBJECT) {
        return refuse(scope, UNEXPECTED_OBJECT);
    }
    if (json->type == JSON_ARRAY && shape->kind == SHAPE_MAP) {
        return refuse(scope, "Unrecognized collection type java.util.Map<java.lang.String, %s%s>",
                      strchr(shape->name, '.') ? "" : MODEL, shape->name);
    }
    if (json->type == JSON_ARRAY) {
        return refuse(scope, "Unrecognized collection type class " MODEL "%s", shape->name);
    }
    if (holder == SHAPE_STRUCTURE) {
        return refuse(scope, "Unexpected field type");
    }
    if (shape->kind == SHAPE_STRUCTURE) {
        return refuse(scope, "Unexpected value type in payload");
    }
    return refuse(scope, "class " PARAMETERIZED " cannot be cast to class java.lang.Class "
                         "(" PARAMETERIZED " and java.lang.Class are in module java.base of loader "
                         "'bootstrap')");
}

static bool convert_to_boolean(Scope *scope, Json *json)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (json->text.length == strlen(words[i]) && strcasecmp(json->text.data, words[i]) == 0) {
            json->type = i % 2 ? JSON_TRUE : JSON_FALSE;
            return true;
        }
    }
    return refuse(scope, "Unexpected token received from parser");
}

bool shape_check_type(Scope *scope, const Shape *shape, ShapeKind holder, Json *json)
{
    Slice decoded;
    switch (shape->kind) {
    case SHAPE_STRING:
        return json->type == JSON_STRING || (json->type == JSON_NUMBER && shape->accepts_number) ||
               refuse_as_scalar(scope, shape->kind, json);
    case SHAPE_BLOB:
        return json->type == JSON_STRING ? base64_read(scope, json->text, &decoded)
                                         : refuse_as_scalar(scope, shape->kind, json);
    case SHAPE_BOOLEAN:
        if (json->type == JSON_STRING) {
            return convert_to_boolean(scope, json);
        }
        return json->type == JSON_TRUE || json->type == JSON_FALSE ||
               refuse_as_scalar(scope, shape->kind, json);
    case SHAPE_LIST:
        return json->type == JSON_ARRAY || refuse_as_container(scope, shape, holder, json);
    case SHAPE_MAP:
    case SHAPE_STRUCTURE:
        return json->type == JSON_OBJECT || refuse_as_container(scope, shape, holder, json);
    default:
        return json->type == JSON_NUMBER || refuse_as_scalar(scope, shape->kind, json);
    }
}
