#include "cli/command.h"

extern const Command command_audit;
extern const Command command_bisect;
extern const Command command_check;
extern const Command command_diff;
extern const Command command_doctor;
extern const Command command_eval;
extern const Command command_explain;
extern const Command command_export;
extern const Command command_hook;
extern const Command command_import;
extern const Command command_init;
extern const Command command_install;
extern const Command command_ls;
extern const Command command_model;
extern const Command command_proxy;
extern const Command command_prune;
extern const Command command_record;
extern const Command command_replay;
extern const Command command_report;
extern const Command command_scenario;
extern const Command command_search;
extern const Command command_show;
extern const Command command_stats;
extern const Command command_suggest;
extern const Command command_tap;
extern const Command command_verify;
extern const Command command_view;

/* In alphabetical order, which is the order of the help. */
const Command *const commands[] = {
    &command_audit,  &command_bisect, &command_check,   &command_diff,
    &command_doctor, &command_eval,   &command_explain, &command_export,
    &command_hook,   &command_import, &command_init,    &command_install,
    &command_ls,     &command_model,  &command_proxy,   &command_prune,
    &command_record, &command_replay, &command_report,  &command_scenario,
    &command_search, &command_show,   &command_stats,   &command_suggest,
    &command_tap,    &command_verify, &command_view,    NULL,
};
