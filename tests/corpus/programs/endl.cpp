// A table of 200,000 lines, each ended by std::endl.
#include <fstream>
#include <string>

int main(int, char **argv) {
    bool is_slow = std::string(argv[1]) == "slow";
    std::ofstream out("points.txt");
    for (int point = 0; point < 200000; point++) {
        out << point << '\t' << point * 3 << '\t' << point * 7;
        is_slow ? out << std::endl : out << '\n';
    }
    return !out.good();
}
