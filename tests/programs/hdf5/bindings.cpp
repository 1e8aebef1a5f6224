// Writes 1000 bytes to out.h5:/set through HDF5's C++ interface, and catches one of its exceptions.
#include <H5Cpp.h>

int main() {
    static int numbers[250];
    const hsize_t size = 250;
    H5::Exception::dontPrint();
    H5::H5File file("out.h5", H5F_ACC_TRUNC);
    try {
        file.openDataSet("set");
        return 1;
    } catch (const H5::Exception &) {
        file.createDataSet("set", H5::PredType::NATIVE_INT, H5::DataSpace(1, &size))
            .write(numbers, H5::PredType::NATIVE_INT);
    }
}
