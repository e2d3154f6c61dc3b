sources += files(
  'align.c',
  'diff.c',
  'folder.c',
  'page.c',
  'result.c',
  'result_read.c',
  'results.c',
  'shift.c',
  'table_diff.c',
  'table_results.c',
)
