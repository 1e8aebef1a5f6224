// Flushes a stream after each line.
#include <fstream>

namespace solver {
struct Log {
    std::ofstream out{"out.dat"};

    [[gnu::noipa]] int note(int step) {
        out << step << std::endl; // site: out.dat
        return step;
    }
};
} // namespace solver

int main() {
    solver::Log log;
    for (int step = 0; step < 20000; step++) log.note(step);
}
