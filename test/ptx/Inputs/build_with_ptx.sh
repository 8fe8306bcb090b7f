#!/usr/bin/env bash
# Usage: build_with_ptx.sh TOOLKIT FILE.ptx ARGUMENT...
# Runs 'flopmeter nvcc' with a toolkit whose cicc gives that PTX, whatever the source says.
set -euo pipefail
real=$1 ptx=$(realpath "$2")
shift 2
rm -rf toolkit && mkdir -p toolkit/bin toolkit/own
ln -s "$real"/bin/{nvcc,ptxas,crt} toolkit/bin
ln -s "$real/targets" toolkit
{
  sed "s#\$(_HERE_)#$real/bin#" "$real/bin/nvcc.profile"
  printf '\nREAL_CICC = %s/cicc\nCICC_PATH = %s\n' "\$(CICC_PATH)" "$PWD/toolkit/own"
} >toolkit/bin/nvcc.profile
cat >toolkit/own/cicc <<END
#!/bin/bash
"\$REAL_CICC" "\$@" && cp "$ptx" "\${@: -1}"
END
chmod +x toolkit/own/cicc
flopmeter nvcc "$PWD/toolkit/bin/nvcc" "$@"
