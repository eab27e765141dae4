/* canonical.h: reading back the JSON that value_write wrote.
 *
 * That text is valid, sorted and has no white space, so this takes a fraction of the time that
 * json_parse and value_read would. Never give it a client's text. */
#pragma once
#include "value/value.h"

/* The value may borrow from `text`. Text of another form is ERROR_DAMAGED. */
MUST_USE bool canonical_read(Scope *scope, Slice text, Value *value);

/* The next byte of a string as json_put_text wrote it, or -1 at its closing quote. */
static inline int canonical_next_byte(const char **cursor)
{
    const unsigned char *text = (const unsigned char *)*cursor;
    if (text[0] != '\\') {
        *cursor += 1;
        return text[0] == '"' ? -1 : text[0];
    }
    if (text[1] != 'u') {
        *cursor += 2;
        return text[1];
    }
    *cursor += strlen("\\u0000");
    return (text[4] - '0') * 16 + (text[5] <= '9' ? text[5] - '0' : text[5] - 'a' + 10);
}
