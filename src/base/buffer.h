/* buffer.h: bytes that grow in a scope's arena.
 *
 * Appending reports nothing. Once memory runs out the buffer stays failed and the scope holds
 * the error, so a writer checks once, with buffer_finish. */
#pragma once
#include "base/scope.h"

#include <stdarg.h>

typedef struct {
    Scope *scope;
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} Buffer;

static inline Buffer buffer_in(Scope *scope)
{
    return (Buffer){.scope = scope};
}

char *buffer_grow(Buffer *buffer, size_t more);

/* Room for `more` bytes at the end, or NULL. The caller adds what it writes to `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t more)
{
    return more < buffer->capacity - buffer->length ? buffer->data + buffer->length
                                                    : buffer_grow(buffer, more);
}

static inline void buffer_append(Buffer *buffer, Slice bytes)
{
    char *end = buffer_reserve(buffer, bytes.length);
    if (end && bytes.length) {
        memcpy(end, bytes.data, bytes.length);
        buffer->length += bytes.length;
    }
}

static inline void buffer_append_byte(Buffer *buffer, int byte)
{
    char *end = buffer_reserve(buffer, 1);
    if (end) {
        *end = (char)byte;
        buffer->length++;
    }
}

static inline void buffer_append_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, slice_of(text));
}

/* The low `width` bytes of `number`, most significant first, so that they sort as it does. */
void buffer_append_big_endian(Buffer *buffer, uint64_t number, size_t width);
uint64_t big_endian_read(const char *bytes, size_t width);

void buffer_append_decimal(Buffer *buffer, int64_t number);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_format_list(Buffer *buffer, const char *format, va_list arguments);

static inline Slice buffer_slice(const Buffer *buffer)
{
    return (Slice){buffer->data, buffer->length};
}

/* The bytes so far, followed by a NUL. False if any append failed. */
MUST_USE bool buffer_finish(Buffer *buffer, Slice *bytes);

/* A buffer also serves as a growing array of one type. */
#define BUFFER_PUSH(buffer, element)                                                               \
    buffer_append(buffer, (Slice){(const char *)&(element), sizeof(element)})
#define BUFFER_ELEMENTS(buffer, Type) ((Type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, Type) ((buffer)->length / sizeof(Type))
