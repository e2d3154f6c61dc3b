sources += files(
  'approver.c',
  'audit_log.c',
  'drive.c',
  'end.c',
  'fixtures.c',
  'harness_log.c',
  'harness_routes.c',
  'hook_check.c',
  'repository.c',
  'run.c',
  'start_event.c',
  'testbed.c',
)
