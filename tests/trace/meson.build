unit_tests += {
  'trace_calls': files('calls_test.c'),
  'trace_event': files('event_test.c'),
  'trace_file': files('file_test.c', 'sample.c'),
  'trace_index_trigrams': files('index_trigrams_test.c'),
  'trace_redact': files('redact_test.c', 'in_turn.c'),
  'trace_redact_table': files('table_test.c', 'in_turn.c'),
}
