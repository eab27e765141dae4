/* create_table.h: CreateTable, whose members ImportTable also takes. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

/* A whole new table from CreateTable's members, or from as many of them as `json` has. */
MUST_USE bool read_new_table(Call *call, const Json *json, Table *table);
