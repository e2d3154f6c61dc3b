sources += files(
  'mcp/mcp.c',
  'model/delivery.c',
  'model/model.c',
  'model/script.c',
  'web/web.c',
)
