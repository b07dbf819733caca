repo:
  namespace: nbodymark
  api: v2.0
