sources += files(
  'model/model.c',
  'model/script.c',
  'web/web.c',
)
