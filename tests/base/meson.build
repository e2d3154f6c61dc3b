unit_tests += {
  'yaml_print': files('yaml_print_test.c'),
  'json': files('json_test.c'),
  'json_equal': files('json_equal_test.c'),
  'recent': files('recent_test.c'),
  'text': files('text_test.c'),
  'document': files('document_test.c'),
}
