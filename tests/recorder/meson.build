unit_tests += {
  'routing': files('routing_test.c'),
}
