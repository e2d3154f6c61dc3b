unit_tests += {
  'wire_bedrock': files('bedrock_test.c'),
  'wire_coding': files('coding_test.c'),
  'wire_corpus': files('corpus_test.c'),
  'wire_interactions': files('interactions_test.c'),
  'wire_reply': files('reply_test.c'),
  'wire_request': files('request_test.c'),
  'wire_sse': files('sse_test.c'),
  'wire_tools': files('tools_test.c'),
  'wire_usage': files('usage_test.c'),
}
