sources += files(
  'format.c',
  'scenario.c',
  'template.c',
)
