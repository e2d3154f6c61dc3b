/* Reads settings out of TOML, to look values up. It does not validate: the harness does. */
#pragma once

#include "base/json.h"

/* An object of what could be read. Numbers, booleans and dates are given as their text, and a line
 * that makes no sense is passed over. */
cJSON *toml_parse(const char *text);
