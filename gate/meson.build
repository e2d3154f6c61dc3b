sources += files(
  'gate.c',
)
