// Embeds a file that the build made, as the bytes from NAME to NAME_end.
#ifndef FLOPMETER_SUPPORT_EMBED_H
#define FLOPMETER_SUPPORT_EMBED_H

// NOLINTBEGIN(bugprone-macro-parentheses): name is a declarator.
#define EMBED_FILE(name, path)                                                                     \
  __asm__(".pushsection .rodata\n.balign 8\n" #name ":\n.incbin \"" path "\"\n" #name              \
          "_end:\n.byte 0\n.popsection");                                                          \
  extern const char name[] __attribute__((visibility("hidden"))),                                  \
      name##_end[] __attribute__((visibility("hidden")))
// NOLINTEND(bugprone-macro-parentheses)

#endif
