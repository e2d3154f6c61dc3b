unit_tests += {
  'web': files('web_test.c'),
}
