sources += files(
  'approver.c',
  'ask.c',
  'audit_log.c',
  'drive.c',
  'fixtures.c',
  'hook_check.c',
  'run.c',
  'testbed.c',
)
