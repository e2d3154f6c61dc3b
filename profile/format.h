/* What a profile file may hold. */
#pragma once

#include "base/document.h"

extern const Schema profile_schema;

/* The rules that the schema cannot state. */
gboolean profile_format_check(const Document *document, GError **error);
