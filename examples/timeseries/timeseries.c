/* A serial logger that appends one row of sensor readings per step to a chunked dataset in series.h5.
 *
 * HDF5 keeps a chunk in its cache until it is full, so a thousand steps take a few writes.
 *
 * With --flush the file is flushed after every step, as one does to watch it while debugging. Each step then
 * writes the whole chunk again, and the file's metadata too.
 *
 *   h5cc -shlib timeseries.c -o timeseries
 *   iotrace run -o job.iotrace -- ./timeseries
 *   iotrace check job.iotrace --baseline io-baseline.toml
 */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 1024, SENSORS = 128, CHUNK_STEPS = 128 };

static void require(int ok, const char *what) {
    if (!ok) {
        fprintf(stderr, "timeseries: could not %s\n", what);
        exit(1);
    }
}

static hid_t create_series(hid_t file) {
    const hsize_t empty[2] = {0, SENSORS}, limit[2] = {H5S_UNLIMITED, SENSORS};
    const hsize_t chunk[2] = {CHUNK_STEPS, SENSORS};
    hid_t space = H5Screate_simple(2, empty, limit), layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(layout, 2, chunk);
    hid_t series = H5Dcreate2(file, "readings", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    require(series >= 0, "create the dataset");
    H5Pclose(layout);
    H5Sclose(space);
    return series;
}

static void append(hid_t series, int step) {
    double readings[SENSORS];
    for (int sensor = 0; sensor < SENSORS; sensor++)
        readings[sensor] = step + sensor / (double)SENSORS;

    const hsize_t shape[2] = {step + 1, SENSORS}, start[2] = {step, 0}, row[2] = {1, SENSORS};
    require(H5Dset_extent(series, shape) >= 0, "extend the dataset");
    hid_t in_file = H5Dget_space(series), in_memory = H5Screate_simple(2, row, NULL);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, row, NULL);
    require(H5Dwrite(series, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, readings) >= 0, "append a row");
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

int main(int argc, char **argv) {
    int flush = argc == 2 && strcmp(argv[1], "--flush") == 0;
    require(argc == 1 || flush, "understand the arguments: the only one is --flush");
    hid_t file = H5Fcreate("series.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    require(file >= 0, "create series.h5");
    hid_t series = create_series(file);
    for (int step = 0; step < STEPS; step++) {
        append(series, step);
        if (flush)
            require(H5Fflush(file, H5F_SCOPE_LOCAL) >= 0, "flush series.h5");
    }
    H5Dclose(series);
    require(H5Fclose(file) >= 0, "close series.h5");
    return 0;
}
