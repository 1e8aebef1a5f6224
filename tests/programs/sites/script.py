"""Writes from a method, a generator, a thread and the standard library, after lines that are far apart."""

import os
import shutil
import threading

CALLS = 20000


class Größe:
    def 保存(self, fd):
        for _ in range(CALLS):
            os.pwrite(fd, b"x", 0)  # site: method.dat


def chunks(fd):
    for _ in range(CALLS):
        yield os.pwrite(fd, b"x", 0)  # site: generator.dat


def in_thread(fd):
    for _ in range(CALLS):
        os.pwrite(fd, b"x", 0)  # site: thread.dat


def create(name):
    return os.open(name, os.O_CREAT | os.O_WRONLY)


Größe().保存(create("method.dat"))
sum(chunks(create("generator.dat")))
worker = threading.Thread(target=in_thread, args=[create("thread.dat")])
worker.start()
worker.join()
with open("/dev/zero", "rb") as zeroes, open("in.dat", "wb") as first:
    first.write(zeroes.read(CALLS))
with open("in.dat", "rb") as source, open("library.dat", "wb", buffering=0) as target:
    shutil.copyfileobj(source, target, 1)  # site: library.dat
far = "\n" * 999 + "for _ in range(CALLS): os.pwrite(fd, b'x', 0)"
exec(compile("fd = create('far.dat')" + far, "far.py", "exec"))
