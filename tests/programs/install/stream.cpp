// Writes 1000 bytes to out.dat, and names no function that iotrace wraps.
#include <fstream>
#include <string>

int main() {
    std::ofstream("out.dat") << std::string(1000, 'x');
}
