sources += files(
  'check.c',
  'format.c',
  'places.c',
  'scenario.c',
  'template.c',
)
