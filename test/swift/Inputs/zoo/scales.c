#include "scales.h"

int scales_net(const struct Reading *reading) { return reading->grams - reading->tare; }
int main(void) { return zoo_weigh(9); }
