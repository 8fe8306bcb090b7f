// Names and source text with every character that some format treats specially stay text.
// REQUIRES: chromium, pdflatex
// RUN: mkdir 'a <b>&"c' && cp %s 'a <b>&"c/names.cu'
// RUN: flopmeter run --detail -o profile 'a <b>&"c/names.cu'
// RUN: %python %S/Inputs/read_back.py
// RUN: flopmeter report profile --format html > page.html
// RUN: %python %S/Inputs/browse.py page.html 2 '</script><script>document.body.remove()</script>'
// RUN: for by in kernel launch line function region; do \
// RUN:   flopmeter report profile --by $by --format latex; done > tables.tex
// RUN: echo '\documentclass{article}\begin{document}\input{tables}\end{document}' > paper.tex
// RUN: pdflatex -halt-on-error -interaction=nonstopmode paper.tex
// RUN: flopmeter report profile --by region --format markdown | FileCheck %s
// CHECK: | a\|b "c", \<i\>
#include "work.h"
#include <flopmeter.h>

template <class A, class B> struct pair_of {};

template <class T, char letter> __global__ void odd_name(T, float *x) {
  x[THREAD] *= 3; // </script><script>document.body.remove()</script> \end{tabular} 100% $^~ é 漢
}

int main() {
  flopmeter::region region("a|b \"c\", <i>&amp; \\x{} #1 100% $_^~ é");
  odd_name<pair_of<int, float>, '"'><<<1, 32>>>({}, filled(32, 1.f));
  odd_name<pair_of<char, bool &>, '<'><<<1, 64>>>({}, filled(64, 1.f));
}
