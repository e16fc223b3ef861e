repo:
  namespace: papi_rs
