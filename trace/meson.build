sources += files(
  'bases.c',
  'body.c',
  'credential.c',
  'delta.c',
  'frame.c',
  'reader.c',
  'redact.c',
  'store.c',
  'stream_text.c',
  'writer.c',
)
