unit_tests += {'request_parser': files('request_parser_test.c')}
