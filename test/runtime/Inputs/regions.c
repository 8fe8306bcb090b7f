#include <flopmeter.h>

void in_odd_region(void (*launch)(void)) {
  flopmeter_region_begin("=1+1, \"<b>\" | $x_1$");
  launch();
  flopmeter_region_end();
}
