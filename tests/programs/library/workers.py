"""Four tasks in a pool of two workers, started in the way that the argument names, save an array each."""

import multiprocessing
import sys

import numpy


def save(task):
    numpy.save(f"task-{task}.npy", numpy.arange(10_000 * (task + 1)))


if __name__ == "__main__":
    pool = multiprocessing.get_context(sys.argv[1]).Pool(2)
    pool.map(save, range(4))
    pool.close()
    pool.join()
    assert sum(len(numpy.load(f"task-{task}.npy")) for task in range(4)) == 100_000
