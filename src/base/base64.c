#include "base/base64.h"

#include <nettle/base64.h>

void base64_append(Buffer *buffer, Slice bytes)
{
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes.length);
    char *end = buffer_reserve(buffer, length);
    if (end && length) {
        base64_encode_raw(end, bytes.length, (const uint8_t *)bytes.data);
        buffer->length += length;
    }
}

bool base64_read(Scope *scope, Slice text, Slice *bytes)
{
    if (text.length % 4) {
        return fail(scope, ERROR_SERIALIZATION,
                    "Base64 encoded length is expected a multiple of 4 bytes but found: %zu",
                    text.length);
    }
    size_t length = BASE64_DECODE_LENGTH(text.length);
    uint8_t *decoded;
    TRY(decoded = scope_take(scope, length));
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    if (!base64_decode_update(&context, &length, decoded, text.length, text.data) ||
        !base64_decode_final(&context)) {
        return fail(scope, ERROR_SERIALIZATION, "Invalid last non-pad Base64 character dectected");
    }
    *bytes = (Slice){(const char *)decoded, length};
    return true;
}
