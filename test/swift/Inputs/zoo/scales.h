struct Reading {
  int grams;
  int tare;
};

int scales_net(const struct Reading *reading);
int zoo_weigh(int grams);
