// Loads the next of 64 slices in each step, and gets there with ignore, which reads all the slices before it.
#include <fstream>
#include <string>
#include <vector>

int main(int, char **argv) {
    bool is_slow = std::string(argv[1]) == "slow";
    std::vector<char> slice(1 << 20);
    for (long step = 0; step < 64; step++) {
        std::ifstream in("field.dat", std::ios::binary);
        is_slow ? in.ignore(step * slice.size()) : in.seekg(step * slice.size());
        if (!in.read(slice.data(), slice.size())) return 1;
    }
}
