sources += files(
  'run_table.c',
)
