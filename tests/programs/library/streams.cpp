// Copy in.txt line by line through C++ file streams, and once more to the standard output.
#include <fstream>
#include <iostream>
#include <string>

int main() {
    std::ifstream in("in.txt");
    std::ofstream out("out.txt");
    for (std::string line; std::getline(in, line);) {
        out << line << '\n';
        std::cout << line << '\n';
    }
    return !in.eof() || !out.flush();
}
