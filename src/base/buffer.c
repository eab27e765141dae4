#include "base/buffer.h"

#include <stdio.h>

#define FIRST_CAPACITY 64

char *buffer_grow(Buffer *buffer, size_t more)
{
    if (buffer->failed) {
        return NULL;
    }
    size_t needed = buffer->length + MIN(more, ARENA_BUDGET) + 1;
    size_t capacity = MAX(needed, MAX(2 * buffer->capacity, FIRST_CAPACITY));
    if (!arena_extend(&buffer->scope->arena, buffer->data, buffer->capacity, capacity)) {
        char *moved = scope_take(buffer->scope, capacity);
        if (!moved) {
            buffer->failed = true;
            buffer->capacity = buffer->length;
            return NULL;
        }
        if (buffer->length) {
            memcpy(moved, buffer->data, buffer->length);
        }
        buffer->data = moved;
    }
    buffer->capacity = capacity;
    return buffer->data + buffer->length;
}

void buffer_append_big_endian(Buffer *buffer, uint64_t number, size_t width)
{
    while (width--) {
        buffer_append_byte(buffer, (int)(number >> 8 * width & 0xFF));
    }
}

uint64_t big_endian_read(const char *bytes, size_t width)
{
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++) {
        number = number << 8 | (unsigned char)bytes[i];
    }
    return number;
}

void buffer_append_decimal(Buffer *buffer, int64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0) {
        digits[--start] = '-';
    }
    buffer_append(buffer, (Slice){digits + start, sizeof digits - start});
}

void buffer_format_list(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *end = buffer_reserve(buffer, length);
    if (end) {
        buffer->length += (size_t)vsnprintf(end, length + 1, format, arguments);
    }
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

bool buffer_finish(Buffer *buffer, Slice *bytes)
{
    char *end;
    TRY(!buffer->failed && (end = buffer_reserve(buffer, 0)));
    *end = '\0';
    *bytes = buffer_slice(buffer);
    return true;
}
