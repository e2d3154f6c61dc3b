/* The shape of a profile's `record` section (docs/recording.md). */
#pragma once

#include "base/schema.h"

extern const Schema record_schema;
