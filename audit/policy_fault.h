/* What is wrong with a rule, a hook or a file. An audit reports these as its findings. */
#pragma once

#include "policy/entries/found_entry.h"

typedef enum {
    POLICY_FAULT_MISSPELT,
    POLICY_FAULT_SHADOWED,
    POLICY_FAULT_DEAD,
    POLICY_FAULT_FAILS_OPEN,
    POLICY_FAULT_NOT_IN_FORCE,
    POLICY_FAULT_UNTESTED,
} PolicyFaultKind;

/* Indexed by PolicyFaultKind; ends with NULL. */
extern const char *const policy_fault_names[];

typedef struct {
    PolicyFaultKind kind;
    const FoundEntry *rule; /* NULL if it is about a whole file */
    const PolicyFile *file;
    char *file_name;
    guint line; /* 0 if it has none */
    char *message;
} PolicyFault;

/* Adds one to `faults`. Takes `message`. */
void policy_faults_add(GPtrArray *faults, PolicyFaultKind kind, const FoundEntry *rule,
                       char *message);
void policy_fault_free(PolicyFault *fault);
