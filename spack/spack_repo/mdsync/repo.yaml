repo:
  namespace: mdsync
  api: v2.0
