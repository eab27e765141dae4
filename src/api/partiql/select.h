/* select.h: one page of a SELECT. */
#pragma once
#include "api/partiql/request.h"

/* Writes Items and, if more may follow, LastEvaluatedKey and NextToken. */
MUST_USE bool select_page(Call *call, Transaction *transaction, const StatementRequest *request);
