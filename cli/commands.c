#include "cli/command.h"

extern const Command command_doctor;
extern const Command command_install;
extern const Command command_model;
extern const Command command_proxy;
extern const Command command_show;

/* In alphabetical order, which is the order of the help. */
const Command *const commands[] = {
    &command_doctor,
    &command_install,
    &command_model,
    &command_proxy,
    &command_show,
    NULL,
};
