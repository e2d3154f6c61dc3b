sources += files(
  'align.c',
  'diff.c',
  'folder.c',
  'lock.c',
  'lock_check.c',
  'page.c',
  'result.c',
  'result_read.c',
  'results.c',
  'shift.c',
  'table_diff.c',
  'table_results.c',
)
