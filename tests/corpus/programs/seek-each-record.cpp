// Reads 400,000 adjacent records of 64 bytes, with a seekg before each, which empties the stream's buffer.
#include <fstream>
#include <string>

int main(int, char **argv) {
    bool is_slow = std::string(argv[1]) == "slow";
    std::ifstream in("shapes.dat", std::ios::binary);
    char record[64];
    for (long shape = 0; shape < 400000; shape++) {
        if (is_slow) in.seekg(shape * sizeof record);
        in.read(record, sizeof record);
    }
    return !in.good();
}
