/* description.h: a table as replies describe it, in either API version. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

MUST_USE bool describe_table(Call *call, Transaction *transaction, const char *name,
                             const Table *table);

/* Parts, for the replies that describe a table's backup or stream. Each writes its members. */
void describe_key_schema(Buffer *out, const KeySchema *key);
void describe_index_definition(Buffer *out, const Index *index);
void describe_maximum(Buffer *out, Rates maximum);
void describe_stream_setting(Buffer *out, const char *name, const StreamSetting *stream);
void describe_encryption(Call *call, const Table *table);
