sources += files(
  'approver.c',
  'ask.c',
  'audit_log.c',
  'drive.c',
  'end.c',
  'fixtures.c',
  'hook_check.c',
  'repository.c',
  'run.c',
  'start_event.c',
  'testbed.c',
)
