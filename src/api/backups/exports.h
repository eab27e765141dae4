/* exports.h: DescribeExport and ListExports, and what starting an export shares with them. */
#pragma once
#include "api/call.h"
#include "db/copies/export/export.h"

MUST_USE bool describe_export(Call *call, const Export *export);

/* Refuses a TableArn, if the request has one, that is not a table's ARN. */
MUST_USE bool check_table_arn(Call *call);
