sources += files(
  'decide.c',
  'verdict.c',
)
