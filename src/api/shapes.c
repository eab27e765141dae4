#include "api/shapes.h"

static bool is_name(Slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        char letter = text.data[i];
        TRY((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
            (letter >= '0' && letter <= '9') || letter == '_' || letter == '.' || letter == '-');
    }
    return text.length > 0;
}

const Pattern name_pattern = {"[a-zA-Z0-9_.-]+", is_name};

/* clang-format off */
const Shape empty_shape = {.kind = SHAPE_STRUCTURE, .name = "Input", .members = &(const Member){.shape = NULL}};
const Shape string_shape = {.kind = SHAPE_STRING};
const Shape boolean_shape = {.kind = SHAPE_BOOLEAN};
const Shape long_shape = {.kind = SHAPE_LONG};
const Shape time_shape = {.kind = SHAPE_DOUBLE};
static const Shape blob_shape = {.kind = SHAPE_BLOB};

#define NAME .kind = SHAPE_STRING, .minimum = AT(3), .maximum = AT(255), .pattern = &name_pattern
const Shape name_shape = {NAME};
const Shape table_name_shape = {NAME, .accepts_table_arn = true};
const Shape item_table_name_shape = {NAME, .accepts_table_arn = true, .wording = WORDING_CURRENT};

static const Shape strings_shape = LIST_OF(&string_shape);
const Shape value_shape = {
    .kind = SHAPE_STRUCTURE, .name = "AttributeValue", .holds_values = true, .members = MEMBERS(
        MEMBER("S", &string_shape),
        MEMBER("N", &string_shape),
        MEMBER("B", &blob_shape),
        MEMBER("BOOL", &boolean_shape),
        MEMBER("NULL", &boolean_shape),
        MEMBER("SS", &strings_shape),
        MEMBER("NS", &strings_shape),
        MEMBER("BS", &(const Shape)LIST_OF(&blob_shape)),
        MEMBER("L", &value_list_shape),
        MEMBER("M", &item_shape))};
const Shape value_list_shape = LIST_OF(&value_shape);
const Shape item_shape = MAP_OF("AttributeValue", &value_shape, .holds_values = true);
const Shape attribute_names_shape = MAP_OF("java.lang.String", &string_shape);
const Shape attributes_to_get_shape = LIST_OF(&string_shape, .minimum = AT(1));

const Shape return_capacity_shape = ENUMERATION("INDEXES", "TOTAL", "NONE");
const Shape return_metrics_shape = ENUMERATION("SIZE", "NONE");
const Shape return_on_failure_shape = ENUMERATION("ALL_OLD", "NONE");
const Shape client_token_shape = TEXT(1, 36);

const Shape key_2011_shape = {
    .kind = SHAPE_STRUCTURE, .name = "Key", .holds_values = true, .members = MEMBERS(
        NEEDED("HashKeyElement", &value_shape),
        MEMBER("RangeKeyElement", &value_shape))};

/* boto's has_item puts a key's value here, which may be a number. */
const Shape attributes_to_get_2011_shape =
    LIST_OF(&(const Shape){.kind = SHAPE_STRING, .accepts_number = true}, .minimum = AT(1));
/* clang-format on */
