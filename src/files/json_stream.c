/* This only finds where each object ends. What is inside is json_parse's to check. */
#include "files/json_stream.h"

#include <ctype.h>

#define OPENING_MAX_LENGTH 256

typedef struct {
    size_t length;
    size_t depth;
    bool in_string;
} Extent;

/* Goes on through `text`. True once the depth is back at zero. */
static bool extend(Extent *extent, Slice text)
{
    size_t at = extent->length;
    size_t depth = extent->depth;
    bool in_string = extent->in_string;
    bool closed = false;
    while (at < text.length && !closed) {
        char byte = text.data[at++];
        if (byte == '"') {
            in_string = !in_string;
        } else if (in_string) {
            at += byte == '\\';
            closed = byte == '\n'; /* No string holds one, so the parser will object here. */
        } else if (byte == '{' || byte == '[') {
            depth++;
        } else if (byte == '}' || byte == ']') {
            closed = --depth == 0;
        }
    }
    *extent = (Extent){at, depth, in_string};
    return closed;
}

/* What it takes to close `depth` brackets and those that follow. Absent if that is too long. */
static bool measure(Scope *scope, Input *input, size_t depth, Slice *text)
{
    Extent extent = {.depth = depth};
    *text = (Slice){0};
    while (!extend(&extent, input->window)) {
        TRY(!input->ended || invalid(scope, "The file ends before this object is closed"));
        if (extent.length > INPUT_MAX_WINDOW) {
            return true;
        }
        TRY(input_fill(scope, input, input->window.length + 1));
    }
    *text = (Slice){input->window.data, extent.length};
    return true;
}

bool json_stream_parse(Scope *scope, Slice text, Json **json)
{
    return json_parse(scope, text, json) ||
           (scope->error.type == ERROR_SERIALIZATION &&
            invalid(scope, "The object that starts here is not valid JSON in UTF-8"));
}

/* The length of `{"Items":[`, with any counts before the Items. Zero if it opens otherwise. */
static size_t scan_opening(Slice window)
{
    Slice rest = slice_from((Slice){window.data, MIN(window.length, OPENING_MAX_LENGTH)}, 1);
    bool named = false;
    while (rest.length > 0) {
        char byte = rest.data[0];
        if (isspace((unsigned char)byte) || isdigit((unsigned char)byte) || byte == ':' ||
            byte == ',') {
            rest = slice_from(rest, 1);
        } else if (named) {
            return byte == '[' ? (size_t)(rest.data + 1 - window.data) : 0;
        } else if (slice_skip(&rest, SLICE("\"Items\""))) {
            named = true;
        } else if (!slice_skip(&rest, SLICE("\"Count\"")) &&
                   !slice_skip(&rest, SLICE("\"ScannedCount\""))) {
            break;
        }
    }
    return 0;
}

/* An item too may open with a list called Items. Parsing has its own scope, as this may be long. */
static bool is_scan_output(Slice text)
{
    if (!text.data || text.length > 2 * MEGABYTE) {
        return true;
    }
    Scope scope = {0};
    Json *json;
    bool is_scan =
        json_parse(&scope, text, &json) && (json->count == 1 || json_member(json, "ScannedCount") ||
                                            (json->count == 2 && json_member(json, "Count")));
    scope_free(&scope);
    return is_scan;
}

static bool take_object(Scope *scope, JsonStream *stream, Input *input, Slice *text)
{
    TRY(input_fill(scope, input, OPENING_MAX_LENGTH) && measure(scope, input, 0, text));
    size_t opening = stream->place == JSON_AT_TOP ? scan_opening(input->window) : 0;
    if (opening > 0 && is_scan_output(*text)) {
        stream->place = JSON_IN_ITEMS;
        *text = (Slice){0};
        input_skip(input, opening);
        return true;
    }
    input_skip(input, text->length);
    return text->data || invalid(scope, "The object that starts here is not closed within %zu MB",
                                 INPUT_MAX_WINDOW / MEGABYTE);
}

static bool take_punctuation(Scope *scope, JsonStream *stream, Input *input)
{
    char byte = input->window.data[0];
    Slice taken = {input->window.data, 1};
    if (byte == '[' && stream->place == JSON_AT_TOP) {
        stream->place = JSON_IN_ARRAY;
    } else if (byte == ']' && stream->place != JSON_AT_TOP) {
        TRY(stream->place == JSON_IN_ARRAY || measure(scope, input, 2, &taken));
        stream->place = JSON_AT_TOP;
    } else if (byte != ',' && !isspace((unsigned char)byte)) {
        return invalid(scope, "Expected a JSON object here");
    }
    input_skip(input, taken.length);
    return true;
}

bool json_stream_next(Scope *scope, JsonStream *stream, Input *input, Slice *text)
{
    *text = (Slice){0};
    while (!text->data) {
        stream->line = input->line;
        TRY(input_fill(scope, input, 1));
        if (input->window.length == 0) {
            return stream->place == JSON_AT_TOP ||
                   invalid(scope, "The file ends before its array is closed");
        }
        TRY(input->window.data[0] == '{' ? take_object(scope, stream, input, text)
                                         : take_punctuation(scope, stream, input));
    }
    return true;
}
