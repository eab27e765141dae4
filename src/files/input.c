#include "files/input.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define CHUNK (128 * KILOBYTE)

struct InputFile {
    int descriptor;
    char *memory; /* Holds the window. */
    size_t capacity;

    gzFile gzip; /* Owns the descriptor. */
    ZSTD_DStream *zstd;
    ZSTD_inBuffer packed;
    bool within_frame;
    char packed_bytes[CHUNK];
};

/* Each reader leaves `*count` at zero only at the end of the file. */

static bool read_plain(Scope *scope, InputFile *file, char *bytes, size_t *count)
{
    ssize_t result = TEMP_FAILURE_RETRY(read(file->descriptor, bytes, CHUNK));
    *count = (size_t)MAX(result, 0);
    return result >= 0 || fail(scope, ERROR_INTERNAL, "Cannot read: %s", strerror(errno));
}

static bool read_gzip(Scope *scope, InputFile *file, char *bytes, size_t *count)
{
    int result = gzread(file->gzip, bytes, CHUNK);
    int error;
    gzerror(file->gzip, &error);
    *count = (size_t)MAX(result, 0);
    return (!gzdirect(file->gzip) && (result > 0 || error == Z_OK)) ||
           invalid(scope, "This is not gzip data, or it is damaged or cut short");
}

static bool read_zstd(Scope *scope, InputFile *file, void *bytes, size_t *count)
{
    ZSTD_outBuffer out = {bytes, CHUNK, 0};
    for (bool more = true; more && out.pos == 0;) {
        if (file->packed.pos == file->packed.size) {
            file->packed = (ZSTD_inBuffer){.src = file->packed_bytes};
            TRY(read_plain(scope, file, file->packed_bytes, &file->packed.size));
            more = file->packed.size > 0;
        }
        if (more || file->within_frame) {
            size_t result = ZSTD_decompressStream(file->zstd, &out, &file->packed);
            file->within_frame = result != 0;
            TRY((!ZSTD_isError(result) && (more || out.pos > 0)) ||
                invalid(scope, "This is not zstd data, or it is damaged or cut short"));
        }
    }
    *count = out.pos;
    return true;
}

static bool make_room(Scope *scope, Input *input)
{
    InputFile *file = input->file;
    size_t length = input->window.length;
    if (length > 0 && input->window.data != file->memory) {
        memmove(file->memory, input->window.data, length);
    }
    input->window.data = file->memory;
    if (length + CHUNK > file->capacity) {
        char *larger = realloc(file->memory, 2 * length + CHUNK);
        TRY(larger || out_of_memory(scope));
        input->window.data = file->memory = larger;
        file->capacity = 2 * length + CHUNK;
    }
    return true;
}

bool input_fill(Scope *scope, Input *input, size_t wanted)
{
    InputFile *file = input->file;
    while (!input->ended && input->window.length < wanted) {
        TRY(make_room(scope, input));
        char *end = file->memory + input->window.length;
        size_t count;
        TRY(file->gzip   ? read_gzip(scope, file, end, &count)
            : file->zstd ? read_zstd(scope, file, end, &count)
                         : read_plain(scope, file, end, &count));
        input->window.length += count;
        input->ended = count == 0;
    }
    return true;
}

bool input_open(Scope *scope, int descriptor, Compression compression, Input *input)
{
    InputFile *file = calloc(1, sizeof *file);
    *input = (Input){.line = 1, .file = file};
    if (!file) {
        close(descriptor);
        return out_of_memory(scope);
    }
    file->descriptor = descriptor;
    file->gzip = compression == COMPRESSION_GZIP ? gzdopen(descriptor, "rb") : NULL;
    file->zstd = compression == COMPRESSION_ZSTD ? ZSTD_createDStream() : NULL;
    TRY(compression == COMPRESSION_NONE || file->gzip || file->zstd || out_of_memory(scope));

    Slice mark = SLICE("\xEF\xBB\xBF");
    TRY(input_fill(scope, input, mark.length));
    slice_skip(&input->window, mark);
    /* No text of ours opens with a NUL, and all UTF-16 does. */
    return !memchr(input->window.data, '\0', MIN(input->window.length, 4)) ||
           invalid(scope, NOT_UTF8);
}

void input_skip(Input *input, size_t count)
{
    const char *end = input->window.data + count;
    for (const char *at = input->window.data; (at = memchr(at, '\n', (size_t)(end - at))); at++) {
        input->line++;
    }
    input->window = slice_from(input->window, count);
    input->bytes += (int64_t)count;
}

int64_t input_position(const Input *input)
{
    off_t position = lseek(input->file->descriptor, 0, SEEK_CUR);
    return MAX(position, 0);
}

void input_close(Input *input)
{
    InputFile *file = input->file;
    if (file) {
        (void)(file->gzip ? gzclose(file->gzip) : close(file->descriptor));
        ZSTD_freeDStream(file->zstd);
        free(file->memory);
        free(file);
    }
    *input = (Input){0};
}
