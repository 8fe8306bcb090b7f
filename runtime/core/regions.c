// A region is made, and written to the profile, when it is first entered.
#include "core/regions.h"
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local Region *innermost;

const Region *current_region(void) {
  return innermost ? innermost : &runtime.root;
}

// A region's number is above its parent's.
const Region *common_region(const Region *a, const Region *b) {
  while (a != b)
    if (a->number > b->number)
      a = a->parent;
    else
      b = b->parent;
  return a;
}

// A name may hold a slash, so a path alone does not tell where its region ends.
static int compare_paths(const void *left, const void *right) {
  const Region *a = left;
  const Region *b = right;
  if (a->parent == b->parent)
    return strcmp(a->path, b->path);
  return a->parent->number < b->parent->number ? -1 : 1;
}

static Region *find_or_add_region(Region *parent, const char *name) {
  static void *by_path;
  Region *region = calloc(1, sizeof *region);
  if (!region ||
      asprintf(&region->path, parent->parent ? "%s/%s" : "%s%s", parent->path, name) < 0) {
    free(region);
    return NULL;
  }
  region->parent = parent;
  Region *const *found = (Region *const *)tsearch(region, &by_path, compare_paths);
  if (!found || *found != region) {
    free(region->path);
    free(region);
    return found ? *found : NULL;
  }
  region->number = ++runtime.region_count;
  Buffer payload = {0};
  put_text(&payload, region->path);
  profile_record(RECORD_REGION, &payload);
  buffer_clear(&payload);
  return region;
}

bool enter_region(const char *name) {
  Region *parent = innermost ? innermost : &runtime.root;
  if (strlen(parent->path) + strlen(name) >= MAX_REGION_PATH_BYTES)
    return false;
  Region *region = find_or_add_region(parent, name);
  if (region)
    innermost = region;
  return region != NULL;
}

void leave_region(void) {
  INVARIANT(innermost && innermost->parent);
  innermost = innermost->parent;
}
