unit_tests += {
  'rootfs': files('rootfs_test.c'),
  'sandbox': files('sandbox_test.c'),
}
