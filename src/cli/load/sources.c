#include "cli/load/sources.h"

#include "api/arn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STANDARD_INPUT "-"

bool source_open(Scope *scope, Source *source)
{
    if (source->input.file) {
        return true;
    }
    int descriptor = strcmp(source->path, STANDARD_INPUT) == 0
                         ? dup(STDIN_FILENO)
                         : open(source->path, O_RDONLY | O_CLOEXEC);
    source->stream = (JsonStream){0};
    source->line = 0;
    TRY(descriptor >= 0 || invalid(scope, "%s", strerror(errno)));
    TRY(input_open(scope, descriptor, source->compression, &source->input));
    for (int64_t i = 0; i < source->taken; i++) {
        TRY(json_stream_next(scope, &source->stream, &source->input, &(Slice){0}));
    }
    return true;
}

bool source_next(Scope *scope, Source *source, Json **json, Slice *text)
{
    *json = NULL;
    *text = source->put_back;
    source->put_back = (Slice){0};
    bool succeeded = text->data || json_stream_next(scope, &source->stream, &source->input, text);
    source->line = source->stream.line;
    if (!succeeded || !text->data) {
        return succeeded;
    }
    source->taken++;
    return json_stream_parse(scope, *text, json);
}

void source_set_aside(Source *source, Slice latest)
{
    source->taken -= latest.data != NULL;
    if (source->can_reopen) {
        input_close(&source->input);
    } else {
        source->put_back = latest;
    }
}

bool source_blame(Scope *scope, const Source *source, const Scope *cause)
{
    Slice message = cause->error.message;
    return source->line ? invalid(scope, "%s, line %" PRId64 ": %.*s", source->path, source->line,
                                  SLICE_FORMAT(message))
                        : invalid(scope, "%s: %.*s", source->path, SLICE_FORMAT(message));
}

/* Names */

static bool drop_extension(Slice *name, const char *extension)
{
    size_t length = strlen(extension);
    TRY(name->length > length &&
        slice_equals_any_case(slice_from(*name, name->length - length), slice_of(extension)));
    name->length -= length;
    return true;
}

/* Returns whether the extension is known. Any other file is taken for JSON. */
static bool read_name(const char *path, Source *source)
{
    static const struct {
        const char *extension;
        Format format;
    } known[] = {{".json", FORMAT_JSON}, {".jsonl", FORMAT_JSON},   {".ndjson", FORMAT_JSON},
                 {".csv", FORMAT_CSV},   {".tsv", FORMAT_CSV},      {".yaml", FORMAT_YAML},
                 {".yml", FORMAT_YAML},  {".template", FORMAT_YAML}};
    *source = (Source){.path = path, .table_name = slice_of(basename(path))};
    if (drop_extension(&source->table_name, ".gz")) {
        source->compression = COMPRESSION_GZIP;
    } else if (drop_extension(&source->table_name, ".zst")) {
        source->compression = COMPRESSION_ZSTD;
    }
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (drop_extension(&source->table_name, known[i].extension)) {
            source->format = known[i].format;
            return true;
        }
    }
    return false;
}

static bool examine(Scope *scope, const char *path, struct stat *status)
{
    *status = (struct stat){0};
    return strcmp(path, STANDARD_INPUT) == 0 || stat(path, status) == 0 ||
           invalid(scope, "%s: %s", path, strerror(errno));
}

static Source file_source(const char *path, const struct stat *status)
{
    Source source;
    read_name(path, &source);
    source.can_reopen = S_ISREG(status->st_mode);
    source.size = source.can_reopen ? status->st_size : 0;
    return source;
}

static const char *path_in(Scope *scope, const char *folder, const char *name)
{
    Slice path;
    return scope_format(scope, &path, "%s/%s", folder, name) ? path.data : NULL;
}

/* Exports */

static bool read_objects(Source *source, Buffer *objects)
{
    TRY(source_open(objects->scope, source));
    for (;;) {
        Json *json;
        TRY(source_next(objects->scope, source, &json, &(Slice){0}));
        if (!json) {
            return !objects->failed;
        }
        BUFFER_PUSH(objects, *json);
    }
}

/* Appends each of its objects as a Json. */
static bool read_manifest(const char *folder, const char *name, Buffer *objects)
{
    Source manifest = {0};
    TRY(manifest.path = path_in(objects->scope, folder, name));
    bool succeeded = read_objects(&manifest, objects);
    input_close(&manifest.input);
    return succeeded || source_blame(objects->scope, &manifest, objects->scope);
}

static bool add_export(Buffer *sources, const char *folder)
{
    Scope *scope = sources->scope;
    Buffer summaries = buffer_in(scope);
    Buffer files = buffer_in(scope);
    TRY(read_manifest(folder, "manifest-summary.json", &summaries));
    TRY(read_manifest(folder, "manifest-files.json", &files));
    const Json *summary = BUFFER_ELEMENTS(&summaries, Json);
    if (json_member(summary, "exportFromTime") ||
        !slice_equals(json_text(json_member(summary, "outputFormat")), SLICE("DYNAMODB_JSON"))) {
        return invalid(scope, "%s: only a full export in DYNAMODB_JSON can be loaded", folder);
    }
    for (size_t i = 0; i < BUFFER_COUNT(&files, Json); i++) {
        const Json *file = &BUFFER_ELEMENTS(&files, Json)[i];
        Slice key = json_text(json_member(file, "dataFileS3Key"));
        Slice path;
        struct stat status;
        TRY(scope_format(scope, &path, "%s/data/%s", folder, key.data ? basename(key.data) : "?"));
        TRY(examine(scope, path.data, &status));
        Source source = file_source(path.data, &status);
        source.table_name = table_name_in(json_text(json_member(summary, "tableArn")));
        source.is_exported = true;
        source.exported_items = json_integer(json_member(file, "itemCount"), 0);
        BUFFER_PUSH(sources, source);
    }
    return !sources->failed;
}

/* Folders */

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool add_entries(Buffer *sources, const char *folder, struct dirent **entries, int count)
{
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, "manifest-files.json") == 0 ||
            strcmp(entries[i]->d_name, "_started") == 0) {
            return add_export(sources, folder);
        }
    }
    for (int i = 0; i < count; i++) {
        const char *path;
        struct stat status;
        TRY(path = path_in(sources->scope, folder, entries[i]->d_name));
        if (read_name(path, &(Source){0}) ||
            (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))) {
            TRY(sources_find(sources, path));
        } else {
            (void)fprintf(stderr, "%s: skipped, since it is not JSON, CSV or YAML\n", path);
        }
    }
    return true;
}

static bool add_folder(Buffer *sources, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    TRY(count >= 0 || invalid(sources->scope, "%s: %s", folder, strerror(errno)));
    bool added = add_entries(sources, folder, entries, count);
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free((void *)entries);
    return added;
}

bool sources_find(Buffer *sources, const char *path)
{
    struct stat status;
    TRY(examine(sources->scope, path, &status));
    if (S_ISDIR(status.st_mode)) {
        return add_folder(sources, path);
    }
    Source source = file_source(path, &status);
    BUFFER_PUSH(sources, source);
    return !sources->failed;
}
