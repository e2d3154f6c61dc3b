#include "audit/policy_fault.h"

const char *const policy_fault_names[] = {
    [POLICY_FAULT_MISSPELT] = "misspelt",
    [POLICY_FAULT_SHADOWED] = "shadowed",
    [POLICY_FAULT_DEAD] = "dead",
    [POLICY_FAULT_FAILS_OPEN] = "fails_open",
    [POLICY_FAULT_NOT_IN_FORCE] = "not_in_force",
    [POLICY_FAULT_UNTESTED] = "untested",
    NULL,
};

void policy_faults_add(GPtrArray *faults, PolicyFaultKind kind, const FoundEntry *rule,
                       char *message)
{
    PolicyFault *fault = g_new(PolicyFault, 1);
    *fault = (PolicyFault){
        .kind = kind,
        .rule = rule,
        .file = rule->file,
        .file_name = g_strdup(rule->entry.file),
        .line = (guint)rule->entry.line,
    };
    fault->message = message;
    g_ptr_array_add(faults, fault);
}

void policy_fault_free(PolicyFault *fault)
{
    g_free(fault->file_name);
    g_free(fault->message);
    g_free(fault);
}
