#include "cli/command.h"

extern const Command command_install;

/* In alphabetical order, which is the order of the help. */
const Command *const commands[] = {
    &command_install,
    NULL,
};
