sources += files(
  'chat.c',
  'codec.c',
  'coding.c',
  'conversation.c',
  'draft.c',
  'gemini.c',
  'messages.c',
  'output.c',
  'responses.c',
  'sse.c',
  'turn.c',
)
