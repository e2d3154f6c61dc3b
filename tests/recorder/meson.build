unit_tests += {
  'request_events': files('request_events_test.c'),
  'routing': files('routing_test.c'),
}
