/* request.h: one statement, as any of the three PartiQL operations gives it, and the get or the
 * write that it stands for. */
#pragma once
#include "api/call.h"
#include "db/items/get.h"
#include "db/items/write.h"
#include "expr/partiql/plan.h"

#define EXISTS_OUTSIDE_TRANSACTION "EXISTS can only be used in ExecuteTransaction write requests."
#define SELECT_NEEDS_KEY "Select statements within "

extern const Shape statement_shape;
extern const Shape parameters_shape;

typedef struct {
    Statement statement;
    Value parameters;
    Consistency consistency;
    bool returns_item_on_failure;
} StatementRequest;

/* `json` holds the Statement and its Parameters. Faults in the parameters are told apart. */
MUST_USE bool request_read_parameters(Call *call, const Json *json, StatementRequest *request);
MUST_USE bool request_read_statement(Call *call, const Json *json, StatementRequest *request);

/* Makes the call a write, if its grant allows. Any caller may send these operations, so every
 * statement but a SELECT must pass through here. */
MUST_USE bool call_begin_writing(Call *call);

/* The statement's table, and the index that it names or else the table's own. */
MUST_USE bool statement_open(Call *call, Transaction *transaction, const Statement *statement,
                             const Table **table, const Index **index);

KeyNames key_names_of(const Index *index);

/* For a SELECT in a batch or a transaction: the one key that it names. */
MUST_USE bool statement_key(Call *call, const Statement *select, const Index *index, Value *key);

MUST_USE bool statement_write(Call *call, const Statement *statement, const Table *table,
                              Write *write);

/* A write's error as PartiQL reports it. */
Error statement_error(const Statement *statement, Error error);

/* The item to return with the error of a write, or NULL. */
const Record *request_failed_item(const StatementRequest *request, const Write *write, Error error);

/* What RETURNING asks for, if that is anything. */
MUST_USE bool reply_returning(Call *call, const char *name, const Statement *statement,
                              const Write *write);
