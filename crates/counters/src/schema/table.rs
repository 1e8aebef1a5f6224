//! Every counter: its number in logs, name, unit, merge rule, layers and meaning.
//!
//! To add one, add a row with a number that has never been used. Low numbers are those that most records have.
//! Its layers are a kind from [`InLayers`](super::InLayers), or a list.

use super::InLayers::{All, Arrays, Data, Lowest, Only, Upper, UpperData};
use super::{Counter, Definition, Family, Layer, Merge, Unit};

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $number:literal $name:ident $([$len:literal] $pattern:literal)?:
       $unit:ident, $merge:ident, $layers:tt;)*) => {
        impl Counter {
            $(counters!(@constant $(#[doc = $doc])+ $number $name $($len)?);)*
        }
        // As a constant it would be copied into each crate that names it, and each copy relocated at load.
        pub(super) static DEFINITIONS: [Definition; [$($number),*].len()] = [$(Definition {
            members: Family { first: $number, len: [$($len,)? 1][0] },
            pattern: [$($pattern,)? stringify!($name)][0],
            unit: Unit::$unit,
            merge: Merge::$merge,
            layers: counters!(@layers $layers),
            doc: concat!($($doc),+).trim_ascii(),
        }),*];
    };
    (@layers [$($layer:ident),*]) => { Only(&[$(Layer::$layer),*]) };
    (@layers $kind:ident) => { $kind };
    (@constant $(#[$doc:meta])+ $number:literal $name:ident) => {
        $(#[$doc])+ pub const $name: Counter = Counter($number);
    };
    (@constant $(#[$doc:meta])+ $number:literal $name:ident $len:literal) => {
        $(#[$doc])+ pub const $name: Family = Family { first: $number, len: $len };
    };
}

counters! {
    /// Successful opens. In POSIX this includes duplicates, in STDIO `fdopen`.
    1 OPENS: Count, Sum, All;
    /// Successful closes.
    2 CLOSES: Count, Sum, All;
    /// Successful calls that move no data and sync none: opens, closes, seeks, stats and the like.
    3 META_CALLS: Count, Sum, All;
    /// Time in those calls.
    4 F_META_TIME: Nanos, Sum, All;
    /// Start of the first open.
    5 F_OPEN_START_TIMESTAMP: Timestamp, Min, All;
    /// End of the last open.
    6 F_OPEN_END_TIMESTAMP: Timestamp, Max, All;
    /// Start of the first close.
    7 F_CLOSE_START_TIMESTAMP: Timestamp, Min, All;
    /// End of the last close.
    8 F_CLOSE_END_TIMESTAMP: Timestamp, Max, All;
    /// POSIX: the creation mode, before the umask. MPI-IO: the access mode, in that MPI's own bits.
    9 MODE: Number, Max, [POSIX, MPI_IO];
    /// Calls of the `stat` family.
    10 STATS: Count, Sum, [POSIX];
    /// Times that a read followed a write, or a write a read, in one thread.
    11 RW_SWITCHES: Count, Sum, Data;
    /// Accesses whose buffer is not at a multiple of `MEM_ALIGNMENT`.
    12 MEM_NOT_ALIGNED: Count, Sum, Lowest;
    /// The alignment that buffers are held to: 8.
    13 MEM_ALIGNMENT: Bytes, Max, Lowest;
    /// Accesses whose offset is not a multiple of `FILE_ALIGNMENT`.
    14 FILE_NOT_ALIGNED: Count, Sum, Lowest;
    /// The block size of the file system; 1 MiB on Lustre.
    15 FILE_ALIGNMENT: Bytes, Max, Lowest;

    /// Successful reads, of any flavour, those of no bytes included.
    16 READS: Count, Sum, Data;
    /// Bytes that reads really delivered. For a dataset or variable: the elements selected, before compression.
    17 BYTES_READ: Bytes, Sum, Data;
    /// Time in reads.
    18 F_READ_TIME: Nanos, Sum, Data;
    /// Start of the first read.
    19 F_READ_START_TIMESTAMP: Timestamp, Min, Data;
    /// End of the last read.
    20 F_READ_END_TIMESTAMP: Timestamp, Max, Data;
    /// Duration of the slowest read.
    21 F_MAX_READ_TIME: Nanos, Slowest, Data;
    /// Size of the slowest read.
    22 MAX_READ_TIME_SIZE: Bytes, Slowest, Data;
    /// Highest byte offset read.
    23 MAX_BYTE_READ: Bytes, Max, Lowest;
    /// Reads that start where the thread's previous read ended.
    24 CONSEC_READS: Count, Sum, Lowest;
    /// Reads that start at or after the end of the thread's previous read.
    25 SEQ_READS: Count, Sum, Lowest;
    /// Reads that the stream's buffer served. These are not timed.
    26 BUFFERED_READS: Count, Sum, [STDIO];
    /// Reads by size. Upper edges are inclusive.
    27 SIZE_READ[10] "SIZE_READ_<agg><size>": Count, Sum, Data;
    /// Timed reads by duration.
    37 LATENCY_READ[9] "LATENCY_READ_<latency>": Count, Sum, Data;

    /// Successful writes, of any flavour, those of no bytes included.
    46 WRITES: Count, Sum, Data;
    /// Bytes that writes really took. For a dataset or variable: the elements selected, before compression.
    47 BYTES_WRITTEN: Bytes, Sum, Data;
    /// Time in writes, syncs and flushes of streams.
    48 F_WRITE_TIME: Nanos, Sum, Data;
    /// Start of the first write.
    49 F_WRITE_START_TIMESTAMP: Timestamp, Min, Data;
    /// End of the last write.
    50 F_WRITE_END_TIMESTAMP: Timestamp, Max, Data;
    /// Duration of the slowest write.
    51 F_MAX_WRITE_TIME: Nanos, Slowest, Data;
    /// Size of the slowest write.
    52 MAX_WRITE_TIME_SIZE: Bytes, Slowest, Data;
    /// Highest byte offset written.
    53 MAX_BYTE_WRITTEN: Bytes, Max, Lowest;
    /// Writes that start where the thread's previous write ended.
    54 CONSEC_WRITES: Count, Sum, Lowest;
    /// Writes that start at or after the end of the thread's previous write.
    55 SEQ_WRITES: Count, Sum, Lowest;
    /// Writes that the stream's buffer took. These are not timed.
    56 BUFFERED_WRITES: Count, Sum, [STDIO];
    /// Writes by size. Upper edges are inclusive.
    57 SIZE_WRITE[10] "SIZE_WRITE_<agg><size>": Count, Sum, Data;
    /// Timed writes by duration.
    67 LATENCY_WRITE[9] "LATENCY_WRITE_<latency>": Count, Sum, Data;

    /// The four most frequent sizes of reads and writes, other than 0.
    76 ACCESS_SIZE[4] "ACCESS{1,2,3,4}_ACCESS": Bytes, Top, Data;
    /// How often each of those sizes occurred.
    80 ACCESS_COUNT[4] "ACCESS{1,2,3,4}_COUNT": Count, Top, Data;
    /// The four most frequent gaps between the end of one access and the start of the next, other than 0.
    84 STRIDE_SIZE[4] "STRIDE{1,2,3,4}_STRIDE": Bytes, Top, Lowest;
    /// How often each of those gaps occurred.
    88 STRIDE_COUNT[4] "STRIDE{1,2,3,4}_COUNT": Count, Top, Lowest;
    /// The shape of each frequent access, in elements. In H5D, D5 is the slowest dimension; in NetCDF and PnetCDF, D1 is.
    92 ACCESS_SHAPE[40] "ACCESS{1,2,3,4}_{LENGTH,STRIDE}_D{1,2,3,4,5}": Number, Top, Arrays;

    /// Ranks that a record of rank -1 was reduced over.
    132 RANKS: Count, Ranks, All;
    /// Those of them that moved any bytes.
    133 ACTIVE_RANKS: Count, Ranks, Data;
    /// The most bytes that one of them moved.
    134 MAX_RANK_BYTES: Bytes, Ranks, Data;
    /// The rank with the least read, write and metadata time.
    135 FASTEST_RANK: Number, Ranks, Data;
    /// Bytes that it moved.
    136 FASTEST_RANK_BYTES: Bytes, Ranks, Data;
    /// Its time.
    137 F_FASTEST_RANK_TIME: Nanos, Ranks, Data;
    /// The rank with the most read, write and metadata time.
    138 SLOWEST_RANK: Number, Ranks, Data;
    /// Bytes that it moved.
    139 SLOWEST_RANK_BYTES: Bytes, Ranks, Data;
    /// Its time.
    140 F_SLOWEST_RANK_TIME: Nanos, Ranks, Data;
    /// Population variance of the ranks' times, in seconds squared.
    141 F_VARIANCE_RANK_TIME: Float, Ranks, Data;
    /// Population variance of the ranks' bytes.
    142 F_VARIANCE_RANK_BYTES: Float, Ranks, Data;

    /// Time in this layer that lies inside a call of a higher one, which counts it too.
    143 F_NESTED_TIME: Nanos, Sum, All;
    /// Reads made inside a call of a higher layer.
    144 NESTED_READS: Count, Sum, Data;
    /// Writes made inside a call of a higher layer.
    145 NESTED_WRITES: Count, Sum, Data;
    /// Bytes of those reads.
    146 NESTED_BYTES_READ: Bytes, Sum, Data;
    /// Bytes of those writes.
    147 NESTED_BYTES_WRITTEN: Bytes, Sum, Data;
    /// POSIX and stdio reads that were made inside this record's calls.
    148 INNER_READS: Count, Sum, Upper;
    /// POSIX and stdio writes that were made inside this record's calls.
    149 INNER_WRITES: Count, Sum, Upper;
    /// Bytes of those reads.
    150 INNER_BYTES_READ: Bytes, Sum, Upper;
    /// Bytes of those writes.
    151 INNER_BYTES_WRITTEN: Bytes, Sum, Upper;

    /// Opens that failed. Failed calls count in no counter but these.
    152 FAILED_OPENS: Count, Sum, All;
    /// Reads that failed.
    153 FAILED_READS: Count, Sum, Data;
    /// Writes that failed.
    154 FAILED_WRITES: Count, Sum, Data;
    /// Calls of the `stat`, `access` and `readlink` families that failed.
    155 FAILED_STATS: Count, Sum, [POSIX];
    /// Syncs and flushes that failed.
    156 FAILED_SYNCS: Count, Sum, All;
    /// Other calls that failed.
    157 FAILED_OTHERS: Count, Sum, All;
    /// Failed calls, of any kind, whose path does not exist.
    158 FAILED_NOT_FOUND: Count, Sum, Lowest;
    /// Time in failed calls.
    159 F_FAILED_TIME: Nanos, Sum, All;
    /// Time in syncs and flushes. It is part of `F_WRITE_TIME`; in HDF5, NetCDF and PnetCDF, of `F_META_TIME`.
    160 F_SYNC_TIME: Nanos, Sum, [POSIX, STDIO, MPI_IO, H5F, H5D, PNETCDF_FILE];

    /// Always 0: Darshan counts `fileno` as an open, which it is not.
    161 FILENOS: Count, Sum, [POSIX];
    /// Descriptors duplicated.
    162 DUPS: Count, Sum, [POSIX];
    /// Seeks, those that only ask a descriptor for its position included.
    163 SEEKS: Count, Sum, [POSIX, STDIO, MPI_IO];
    /// Mappings into memory.
    164 MMAPS: Count, Sum, [POSIX];
    /// Total length of those mappings. What is read or written through them can't be seen.
    165 MAPPED_BYTES: Bytes, Sum, [POSIX];
    /// Calls of `fsync` and `aio_fsync`.
    166 FSYNCS: Count, Sum, [POSIX];
    /// Calls of `fdatasync`.
    167 FDSYNCS: Count, Sum, [POSIX];
    /// POSIX: calls of `sync_file_range`, `syncfs` and `msync`. In the libraries: their own syncs.
    168 SYNCS: Count, Sum, [POSIX, MPI_IO, PNETCDF_FILE];
    /// Times the file was renamed.
    169 RENAME_SOURCES: Count, Sum, [POSIX];
    /// Times another file was renamed to this name.
    170 RENAME_TARGETS: Count, Sum, [POSIX];
    /// Record id of a file that was renamed to this name.
    171 RENAMED_FROM: Id, Max, [POSIX];
    /// Times the file or folder was removed.
    172 UNLINKS: Count, Sum, [POSIX, MPI_IO];
    /// Times the folder was made.
    173 MKDIRS: Count, Sum, [POSIX];
    /// Calls of `readdir` and `getdents64`.
    174 READDIRS: Count, Sum, [POSIX];
    /// Calls of `access`, `readlink` and `chdir`.
    175 LOOKUPS: Count, Sum, [POSIX];
    /// Links, named pipes and devices made under this name.
    176 LINKS: Count, Sum, [POSIX];
    /// Changes of mode, owner or times.
    177 SETATTRS: Count, Sum, [POSIX];
    /// Changes of size: truncations, `MPI_File_set_size`, `H5Dset_extent`.
    178 RESIZES: Count, Sum, [POSIX, MPI_IO, H5D];
    /// Reservations of space.
    179 ALLOCATES: Count, Sum, [POSIX, MPI_IO];
    /// Calls of `posix_fadvise` and `readahead`.
    180 ADVISES: Count, Sum, [POSIX];
    /// Calls that take, release or test a file lock.
    181 LOCKS: Count, Sum, [POSIX];
    /// Reads and writes that were submitted asynchronously. They are timed from submission to completion.
    182 ASYNC_CALLS: Count, Sum, [POSIX];
    /// Reads and writes that the kernel made as one side of a copy.
    183 COPY_CALLS: Count, Sum, [POSIX];
    /// Streams opened on a descriptor.
    184 FDOPENS: Count, Sum, [STDIO];
    /// Flushes of the stream, the HDF5 file or the dataset.
    185 FLUSHES: Count, Sum, [STDIO, H5F, H5D];
    /// Bytes moved by inlined `getc_unlocked` and `putc_unlocked`. Each counts as a call.
    186 INLINED_BYTES: Bytes, Sum, [STDIO];
    /// For a name that `mkstemp` or `mkdtemp` chose: how far before its end the random letters start.
    187 RANDOM_NAME_TAIL: Number, Max, [POSIX];
    /// Reads for which the stream had to go to the kernel. Wide streams are not counted.
    188 KERNEL_READS: Count, Sum, [STDIO];
    /// Writes for which the stream had to go to the kernel. Flushes and wide streams are not counted.
    189 KERNEL_WRITES: Count, Sum, [STDIO];

    /// Opens on a communicator of one rank.
    190 INDEP_OPENS: Count, Sum, [MPI_IO];
    /// Opens on a larger communicator, once per rank.
    191 COLL_OPENS: Count, Sum, [MPI_IO];
    /// Independent reads. In H5D: those that were not collective in the end, whatever was asked for.
    192 INDEP_READS: Count, Sum, UpperData;
    /// Independent writes. In H5D: those that were not collective in the end, whatever was asked for.
    193 INDEP_WRITES: Count, Sum, UpperData;
    /// Blocking collective reads. In H5D: those that really were collective.
    194 COLL_READS: Count, Sum, UpperData;
    /// Blocking collective writes. In H5D: those that really were collective.
    195 COLL_WRITES: Count, Sum, UpperData;
    /// Split collective reads.
    196 SPLIT_READS: Count, Sum, [MPI_IO];
    /// Split collective writes.
    197 SPLIT_WRITES: Count, Sum, [MPI_IO];
    /// Non-blocking reads, independent or collective.
    198 NB_READS: Count, Sum, [MPI_IO, PNETCDF_VAR];
    /// Non-blocking writes, independent or collective.
    199 NB_WRITES: Count, Sum, [MPI_IO, PNETCDF_VAR];
    /// Bytes read collectively, by calls of any flavour.
    200 COLL_BYTES_READ: Bytes, Sum, UpperData;
    /// Bytes written collectively, by calls of any flavour.
    201 COLL_BYTES_WRITTEN: Bytes, Sum, UpperData;
    /// Opens and views that were given an info object.
    202 HINTS: Count, Sum, [MPI_IO];
    /// Views set.
    203 VIEWS: Count, Sum, [MPI_IO];
    /// Time spent waiting for non-blocking and split calls. In MPI-IO it is part of the read and write times.
    204 F_WAIT_TIME: Nanos, Sum, [MPI_IO, PNETCDF_FILE];
    /// The outermost constructor of the memory type of each read and write, and of the file type of each view.
    205 COMBINER[19] "COMBINER_{NAMED,DUP,CONTIGUOUS,VECTOR,HVECTOR_INTEGER,HVECTOR,INDEXED,HINDEXED_INTEGER,\
        HINDEXED,INDEXED_BLOCK,STRUCT_INTEGER,STRUCT,SUBARRAY,DARRAY,F90_REAL,F90_COMPLEX,F90_INTEGER,RESIZED,\
        HINDEXED_BLOCK}": Count, Sum, [MPI_IO];
    /// Reads by the extent of one element of the memory type.
    224 EXTENT_READ[10] "EXTENT_READ_<size>": Count, Sum, [MPI_IO];
    /// Writes by the extent of one element of the memory type.
    234 EXTENT_WRITE[10] "EXTENT_WRITE_<size>": Count, Sum, [MPI_IO];

    /// 1 if the file was opened with the MPI-IO driver.
    250 USE_MPIIO: Number, Or, [H5F];
    /// Attributes read.
    251 ATTRIBUTE_READS: Count, Sum, [H5F];
    /// Attributes written.
    252 ATTRIBUTE_WRITES: Count, Sum, [H5F];
    /// Bytes of the attributes read and written.
    253 ATTRIBUTE_BYTES: Bytes, Sum, [H5F];
    /// Record id of the file that holds the dataset or variable.
    254 FILE_REC_ID: Id, Max, Arrays;
    /// Accesses to a regular hyperslab.
    255 REGULAR_HYPERSLAB_SELECTS: Count, Sum, [H5D];
    /// Accesses to an irregular hyperslab.
    256 IRREGULAR_HYPERSLAB_SELECTS: Count, Sum, [H5D];
    /// Accesses to a list of points.
    257 POINT_SELECTS: Count, Sum, [H5D];
    /// Dimensions of the dataset.
    258 DATASPACE_NDIMS: Number, Max, [H5D];
    /// Elements in the dataset, when it was last opened or resized.
    259 DATASPACE_NPOINTS: Number, Max, [H5D];
    /// Size of an element in the file.
    260 DATATYPE_SIZE: Bytes, Max, Arrays;
    /// Extent of a chunk in elements; D1 is the fastest dimension. 0 if the dataset is not chunked.
    261 CHUNK_SIZE[5] "CHUNK_SIZE_D{1,2,3,4,5}": Number, Max, [H5D];
    /// 1 if any transfer asked for collective I/O.
    266 USE_MPIIO_COLLECTIVE: Number, Or, [H5D];
    /// 1 if the dataset was opened by `H5Dcreate1` or `H5Dopen1`.
    267 USE_DEPRECATED: Number, Or, [H5D];
    /// Transfers that asked for collective I/O and did not get it.
    268 COLL_DROPPED: Count, Sum, [H5D];
    /// Bytes of those transfers.
    269 COLL_DROPPED_BYTES: Bytes, Sum, [H5D];
    /// Time in those transfers.
    270 F_COLL_DROPPED_TIME: Nanos, Sum, [H5D];
    /// HDF5's reasons for that, on any rank: the bits of `H5D_mpio_no_collective_cause_t`.
    271 COLL_DROPPED_CAUSES: Number, Or, [H5D];
    /// Bytes of the whole chunks that regular selections touched, summed over transfers.
    272 CHUNK_BYTES_TOUCHED: Bytes, Sum, [H5D];
    /// Filters, such as compression, that chunks pass through.
    273 FILTERS: Number, Max, [H5D];

    /// Times the file was created. These are not among its opens.
    280 CREATES: Count, Sum, [PNETCDF_FILE];
    /// Returns to define mode.
    281 REDEFS: Count, Sum, [PNETCDF_FILE];
    /// Independent waits.
    282 INDEP_WAITS: Count, Sum, [PNETCDF_FILE];
    /// Collective waits.
    283 COLL_WAITS: Count, Sum, [PNETCDF_FILE];
    /// Waits that failed.
    284 WAIT_FAILURES: Count, Sum, [PNETCDF_FILE];
    /// Start of the first wait.
    285 F_WAIT_START_TIMESTAMP: Timestamp, Min, [PNETCDF_FILE];
    /// End of the last wait.
    286 F_WAIT_END_TIMESTAMP: Timestamp, Max, [PNETCDF_FILE];
    /// Blocking calls by family.
    287 BLOCKING_FAMILY[14] "{PUT,GET}_{VAR,VAR1,VARA,VARS,VARM,VARN,VARD}": Count, Sum, [PNETCDF_VAR];
    /// Non-blocking calls by family.
    301 NONBLOCKING_FAMILY[18] "{IPUT,IGET,BPUT}_{VAR,VAR1,VARA,VARS,VARM,VARN}": Count, Sum, [PNETCDF_VAR];
    /// Dimensions of the variable.
    319 NDIMS: Number, Max, [PNETCDF_VAR];
    /// Elements in the variable, leaving out the unlimited dimension.
    320 NPOINTS: Number, Max, [PNETCDF_VAR];
    /// 1 if the first dimension is unlimited.
    321 IS_RECORD_VAR: Number, Or, [PNETCDF_VAR];

    /// As `nc_inq_format` gives it: 1 classic, 2 64-bit offset, 3 netCDF-4, 4 netCDF-4 classic model, 5 CDF-5.
    322 FORMAT: Number, Max, [NETCDF_FILE];
    /// Time in leaving define mode for the first time, when a classic file's variables are filled.
    323 F_ENDDEF_TIME: Nanos, Sum, [NETCDF_FILE, PNETCDF_FILE];
    /// Time in leaving define mode again, when a classic file's data is moved if its header has grown.
    324 F_REDEF_TIME: Nanos, Sum, [NETCDF_FILE, PNETCDF_FILE];
    /// 1 if the library is set to write fill values ahead of the data.
    325 USE_FILL: Number, Or, [H5D, NETCDF_VAR];
    /// The level of its deflate (gzip) filter; 0 if it has none.
    326 DEFLATE_LEVEL: Number, Max, [H5D, NETCDF_VAR];
    /// The size of its cache of chunks.
    327 CHUNK_CACHE_BYTES: Bytes, Max, [H5D, NETCDF_VAR];
    /// HDF5's number for its last filter other than a checksum: 1 deflate, 2 shuffle, 4 szip, 32015 Zstandard.
    328 FILTER_ID: Number, Max, [H5D];
    /// Extent of the dataset in elements; D1 is the fastest dimension.
    329 DATASPACE_SIZE[5] "DATASPACE_SIZE_D{1,2,3,4,5}": Number, Max, [H5D];
    /// Bytes of the transfers of 64 KiB or more whose type in memory is not the dataset's.
    334 CONVERTED_BYTES: Bytes, Sum, [H5D];
    /// Calls that create, open or close a group or an attribute.
    335 OBJECT_CALLS: Count, Sum, [H5F];
    /// Time in the calls of other layers that were made inside this record's calls. The rest is the library's own.
    336 F_INNER_TIME: Nanos, Sum, Upper;

    /// Time in opens and duplications. It is part of `F_META_TIME`.
    340 F_OPEN_TIME: Nanos, Sum, All;
    /// Time in closes. It is part of `F_META_TIME`.
    341 F_CLOSE_TIME: Nanos, Sum, All;
    /// Flags that any open had: 1 `O_APPEND`, 2 `O_TRUNC`, 4 `O_EXCL`, 8 `O_DSYNC`, 24 `O_SYNC`, 32 `O_DIRECT`.
    342 OPEN_FLAGS: Number, Or, [POSIX];
    /// The size of the stream's buffer; 1 if it has none.
    343 BUFFER_SIZE: Bytes, Max, [STDIO];
    /// 1 if the stream is written out at the end of each line.
    344 LINE_BUFFERED: Number, Or, [STDIO];
    /// Time in listing the folder: `readdir`, `scandir` and `glob`. It is part of `F_META_TIME`.
    345 F_LIST_TIME: Nanos, Sum, [POSIX];
    /// Calls of `scandir` and `glob`. A pattern counts on the last folder before its first wildcard.
    346 LISTINGS: Count, Sum, [POSIX];
    /// Entries that `nftw` and `ftw` visited below this folder, and times that `fts_read` returned this file.
    347 WALKED: Count, Sum, [POSIX];
    /// Calls of `realpath`, and of `readlink` in fortified programs.
    348 REALPATHS: Count, Sum, [POSIX];
    /// Calls that get, set, list or remove extended attributes.
    349 XATTRS: Count, Sum, [POSIX];
    /// Calls of `statfs` and `statvfs`.
    350 FILE_SYSTEM_STATS: Count, Sum, [POSIX];
    /// Those of `STATS` that were made by number, through `syscall`.
    351 STATS_BY_NUMBER: Count, Sum, [POSIX];
    /// Calls of `madvise` that say how a mapping of the file will be read.
    352 MAP_ADVISES: Count, Sum, [POSIX];
    /// What those said: 1 `MADV_NORMAL`, 2 `MADV_RANDOM`, 4 `MADV_SEQUENTIAL`, 8 `MADV_WILLNEED` or to populate.
    353 MAP_ADVICE: Number, Or, [POSIX];
    /// The process's page faults that waited for storage while the file was mapped, shared among mappings by length.
    354 MAJOR_FAULTS: Count, Sum, [POSIX];
    /// Record id of a name that the file was renamed to.
    355 RENAMED_TO: Id, Max, [POSIX];
    /// When the file was last renamed.
    356 F_RENAME_SOURCE_TIMESTAMP: Timestamp, Max, [POSIX];
    /// When another file was last renamed to this name.
    357 F_RENAME_TARGET_TIMESTAMP: Timestamp, Max, [POSIX];
    /// Time in the reads of `KERNEL_READS`. The rest of `F_READ_TIME` went on parsing and copying.
    358 F_KERNEL_READ_TIME: Nanos, Sum, [STDIO];
    /// Time in the writes of `KERNEL_WRITES`. Apart from flushes, the rest of `F_WRITE_TIME` went on formatting and copying.
    359 F_KERNEL_WRITE_TIME: Nanos, Sum, [STDIO];
    /// When the file or folder was last removed.
    360 F_UNLINK_TIMESTAMP: Timestamp, Max, [POSIX];
}
