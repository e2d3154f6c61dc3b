unit_tests += {
  'yaml_print': files('yaml_print_test.c'),
}
