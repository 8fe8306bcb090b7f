// The short table that a program prints as it exits. 'flopmeter report' gives the rest.
#ifndef FLOPMETER_RUNTIME_CORE_SUMMARY_H
#define FLOPMETER_RUNTIME_CORE_SUMMARY_H

// `profile` is the path that was written, or NULL.
void print_summary(const char *profile);

#endif
