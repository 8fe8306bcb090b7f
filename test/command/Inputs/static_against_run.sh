#!/usr/bin/env bash
# Prints every estimate of 'flopmeter static FILE' that is not exactly the count in ./profile.
set -euo pipefail
while read -ra launch; do
  flopmeter static "$1" --format csv --kernel "${launch[@]}" >estimates.csv
  flopmeter check profile --estimates estimates.csv --format csv >compared.csv || true
  grep -q "^${launch[0]},flops," compared.csv
  grep -v -e ',exact' -e '^kernel,' compared.csv || true
done <"$(dirname "$0")/dense_launches.txt"
