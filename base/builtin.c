#include "base/builtin.h"

#include <string.h>

const Builtin *builtin_find(const Builtin *table, const char *name)
{
    for (; table->name; table++) {
        if (strcmp(table->name, name) == 0)
            return table;
    }
    return NULL;
}
