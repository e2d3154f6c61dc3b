unit_tests += {'rules': files('rules_test.c')}
