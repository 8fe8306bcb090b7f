#!/usr/bin/env bash
# Copies the sources, as they are on disk, into a new git repository. Usage: snapshot.sh FROM TO
set -euo pipefail
mkdir "$2"
cp -r "$1"/{CMakeLists.txt,LICENSE,README.md,docs,examples,include,lib,pass,runtime,tools} "$2"
cd "$2"
git init -q -b main
git add .
git -c user.name=test -c user.email=test@example.invalid commit -qm snapshot
