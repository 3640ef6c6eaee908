#include "cli/driver.h"

int main(int argc, char **argv) { return dsymkit::verify::run(argc, argv); }
