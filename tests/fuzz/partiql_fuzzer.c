/* A PartiQL statement, run on the sample database with a parameter for each question mark. */
#include "fuzz.h"

#include "base/json_write.h"

static void write_parameters(Buffer *out, Slice statement)
{
    size_t count = 0;
    for (size_t i = 0; i < statement.length; i++) {
        if (statement.data[i] == '?') {
            buffer_append_text(out, count == 0 ? "\"Parameters\": [" : ",");
            buffer_append_text(out, count++ % 2 ? "{\"N\": \"1\"}" : "{\"S\": \"a\"}");
        }
    }
    buffer_append_text(out, count ? "]," : "");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Slice statement = {(const char *)data, size};
    Scope scope = {0};
    Buffer script = buffer_in(&scope);
    buffer_append_text(&script, "ExecuteStatement\n{");
    write_parameters(&script, statement);
    json_put_text(&script, "Statement", statement);
    json_close_object(&script);
    fuzz_script(buffer_slice(&script));
    scope_free(&scope);
    return 0;
}
