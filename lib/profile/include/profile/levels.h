// The levels at which code can be counted.
#ifndef FLOPMETER_PROFILE_LEVELS_H
#define FLOPMETER_PROFILE_LEVELS_H

typedef enum { LEVEL_OPTIMISED, LEVEL_SOURCE, LEVEL_PTX, LEVEL_COUNT } Level;

// As --level takes them. The list ends in NULL.
extern const char *const level_names[LEVEL_COUNT + 1];
// To follow "counted".
extern const char *const level_phrases[LEVEL_COUNT];

// From BUILD_ flags.
Level level_of(unsigned build);

#endif
