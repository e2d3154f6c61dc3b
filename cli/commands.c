#include "cli/command.h"

/* In alphabetical order, which is the order of the help. */
const Command *const commands[] = {
    NULL,
};
