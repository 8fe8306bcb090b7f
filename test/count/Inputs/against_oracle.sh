#!/usr/bin/env bash
# Usage: against_oracle.sh SEED FLAG...
set -euo pipefail
python3 "$(dirname "$0")/random_graphs.py" "$1" >random.cu
shift
for scheme in blocks blocks,oracle; do
  flopmeter run -o profile --plugin-options="$scheme" random.cu -w "$@" >"$scheme.out"
  flopmeter report profile --by launch --format csv --columns 'kernel,status,flops,*_bytes,int_ops,branches,runs_*' >"$scheme.csv"
done
cmp blocks.out blocks,oracle.out
cmp blocks.csv blocks,oracle.csv
[ "$(grep -c '^k[0-9]*,complete,' blocks.csv)" = 120 ]
[ "$(head -n 1 blocks.csv | grep -o runs_ | wc -l)" -gt 50 ]
