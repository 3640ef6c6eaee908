#include "cli/Driver.h"

int main(int argc, char **argv) { return dsymkit::verify::run(argc, argv); }
