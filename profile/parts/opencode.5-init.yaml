init:
  leave: {}
