#include "fuzz.h"

#include "base/json.h"
#include "base/json_write.h"

static void send_next(Sample *sample, Slice *script)
{
    Exchange exchange = script_take(sample, script);
    api_call(sample->database, &exchange);
    require(&exchange.scope, exchange.status < 500);
    Json *reply;
    require(&exchange.scope, json_parse(&exchange.scope, exchange.reply, &reply));
    scope_free(&exchange.scope);
}

void fuzz_script(Slice script)
{
    static Sample sample;
    if (!sample.store) {
        sample_open(&sample);
    }
    uint64_t writes = store_statistics(sample.store).writes;
    while (script.length) {
        send_next(&sample, &script);
    }
    if (store_statistics(sample.store).writes != writes) {
        sample_require_sound(&sample);
        sample_advance(&sample, 2 * DAY);
        sample_require_sound(&sample);
        sample_close(&sample);
        sample = (Sample){0};
    }
}

bool is_utf8(Slice text)
{
    Scope scope = {0};
    Buffer out = buffer_in(&scope);
    json_open_array(&out, NULL);
    json_put_text(&out, NULL, text);
    json_close_array(&out);
    Json *parsed;
    bool valid = json_parse(&scope, buffer_slice(&out), &parsed);
    scope_free(&scope);
    return valid;
}
