#include "audit/locked.h"

#include "audit/status.h"
#include "base/array.h"
#include "report/guarantee_check.h"

gboolean locked_audit_check(const Target *target, GError **error)
{
    g_autoptr(Routes) routes =
        target->guarantees ? routes_load(target->guarantees->routes, error) : NULL;
    return routes || !target->guarantees;
}

gboolean locked_audit_run(Batcher *batcher, const Target *target, const Results *locked,
                          Results *results, GError **error)
{
    if (!target->guarantees)
        return TRUE;
    g_autoptr(Routes) routes = routes_load(target->guarantees->routes, error);
    if (!routes)
        return FALSE;
    g_autoptr(GPtrArray) own = guarantee_check_list_locked(locked, results, target->name);
    AuditSpec spec = {.target = target,
                      .guarantees = target->guarantees,
                      .routes = routes,
                      .batcher = batcher,
                      .locked = own};
    g_autoptr(Audit) audit = audit_new(&spec);
    gboolean finished = audit_find_holes(audit, &spec, error);
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees)
        g_ptr_array_add(results->guarantees, audit_summarise(audit, guarantee));
    return finished;
}
