#!/usr/bin/env bash
# Regenerates src/chainreaction/v1 from proto/.
# Stubs refuse a runtime older than their generator, so this uses the oldest one that the package supports.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/tools.sh
need_oldest_venv

out=clients/python/src
rm -f "$out"/chainreaction/v1/*_pb2*
protoc=("$OLDEST_VENV/bin/python" -m grpc_tools.protoc --proto_path=proto)
"${protoc[@]}" --python_out="$out" --pyi_out="$out" proto/chainreaction/v1/*.proto
"${protoc[@]}" --grpc_python_out="$out" proto/chainreaction/v1/*_service.proto
