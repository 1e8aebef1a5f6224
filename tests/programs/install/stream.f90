! Writes 1000 bytes to out.dat, and names no function that iotrace wraps.
program stream
  open(10, file='out.dat', access='stream')
  write(10) repeat('x', 1000)
  close(10)
end program
