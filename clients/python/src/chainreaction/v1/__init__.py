"""The generated protobuf messages and gRPC stubs, for callers who want the raw API."""
