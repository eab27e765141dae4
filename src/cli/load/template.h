/* template.h: the values in a CloudFormation or serverless template that are known without
 * deploying it. */
#pragma once
#include "base/json.h"

/* The text or number that `json` stands for. It may be a Ref to a parameter with a default, an
 * Fn::Sub, or hold serverless's ${...}. Absent if it is not known, or is no scalar.
 * Text is taken as it is if `template` is NULL. */
MUST_USE bool template_resolve(Scope *scope, const Json *template, const Json *json, Slice *text);
