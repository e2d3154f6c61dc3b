/* The rules of the scenario format that its schema cannot state. */
#pragma once

#include "base/document.h"

gboolean check_scenario(const Document *document, GError **error);
