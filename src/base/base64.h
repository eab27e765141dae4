/* base64.h: binary data as text. */
#pragma once
#include "base/buffer.h"

void base64_append(Buffer *buffer, Slice bytes);

/* Bad input is a serialization error, in AWS's words. */
MUST_USE bool base64_read(Scope *scope, Slice text, Slice *bytes);
