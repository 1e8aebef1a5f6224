/* Gathers what every process uses. The kernel maps a file in blocks of 64 KiB, so that is what keeps the rest (MPI,
 * HDF5, the log's writer, panics) out of resident memory. A pattern that misses or overshoots costs only memory.
 * Patterns hold mangled paths, such as `7iotrace3sys` for `iotrace::sys`, and so must follow a module that moves. */
SECTIONS {
    /* First, what the wide patterns below would catch by mistake. */
    .text.rare : {
        *(.text.*layers..hdf5..* .text.*..mpi..* .text.*..pnetcdf..* .text.*btree*)
        *(.text.*vtable.shim* .text.*Debug* .text.*demangle* .text.*gimli* .text.*addr2line* .text.*backtrace*)
        *(.text._R*3std[24][ip][oa]* .text._R*3fmt5float* .text._R*3fmt8builders*)
        *(.text.*3sys6unwind* .text.*7dynlink10by_address* .text.*7dynlink6lookup* .text.*7dynlink7library* .text.*7dynlink5cache*)
    }
    .text.common : ALIGN(4096) {
        /* The hot path, which costs by the pages that it touches. */
        *(.text.read .text.write .text.pread .text.pread64 .text.pwrite .text.pwrite64)
        *(.text.*4data10count_data*) *(.text.*4data5pread4body*) *(.text.*4data6pwrite4body*) *(.text.*4data4read4body* .text.*4data5write4body*)
        /* Start-up. */
        *(.text.*7iotrace3sys* .text.*iotrace..sys..* .text.*7iotrace7process* .text.*iotrace..process..*)
        *(.text.*9lifecycle5start* .text.*9lifecycle6launch7forward* .text.*9lifecycle7loading* .text.*divert_other_*)
        *(.text.*9lifecycle6finish* .text.*9lifecycle5spool*)
        *(.text.*_live8identity* .text.*_live3job* .text.*_live6launch* .text.*_live9scheduler* .text.*_live7secrets*)
        *(.text.*_live6folder* .text.*_live5spool* .text.*_live6leader* .text.*_live4life* .text.*_live11file_writer*)
        *(.text.*_live6system* .text.*iotrace_live..* .text.*8log_name13expand_folder* .text.*8log_name5civil*)
        *(.text.*4fact4Fact* .text.*_logfmt7payload* .text.*bincode..de..Decode*)
        *(.text.*serde..ser..* .text.*serde_core3ser* .text.*ser..Serialize* .text.*7bincode6varint*)
        *(.text.*7redhook* .text.__gmon_start__)
        /* Counting, and the most used wrappers. */
        *(.text.*6layers5posix4call* .text.*6layers5posix4data* .text.*6layers5posix4open*)
        *(.text.*5state5arena* .text.*5state5entry* .text.*5state9direction* .text.*5state4heat* .text.*5state5index*)
        *(.text.*5state12lookup_cache* .text.*5state6layout* .text.*5state5State* .text.*5state6writer*)
        *(.text.*5state12first_access* .text.*5state8transfer* .text.*5state5plain* .text.open* .text.close .text.lseek*)
        /* What those take from Rust's own library and from others. */
        *(.text.*__rust_* .text.*7raw_vec* .text.*alloc..vec..* .text.*5alloc3ffi* .text.*5alloc3fmt* .text.*Concat*)
        *(.text.*core..iter..* .text.*4core4iter* .text.*4core3ops* .text.*4core3str* .text.*4core3ffi* .text.*6memchr*)
        *(.text.*4core4cell* .text.*4core3fmt* .text.*core..fmt..Display* .text.*8set_hook* .text.*ARGV_INIT* .text.*6rustix* .text.*9once_cell*)
        *(.text.*text..Text* .text.*_counters4glob* .text.*_counters4size* .text.*fact..Fact* .text.__divti3 .text.*u128_div_rem* .text.*11xxhash_rust*)
        *libc_nonshared.a:*(.text*)
        *crtbegin*(.text)
    }
    .init : { KEEP(*(SORT_NONE(.init))) }
} INSERT AFTER .text;

/* Tables that only panics and the log's writer read. */
SECTIONS {
    .rodata.rare : {
        *libstd-*(.rodata*) *libgimli-*(.rodata*) *libaddr2line-*(.rodata*) *librustc_demangle-*(.rodata*)
        *libminiz_oxide-*(.rodata*) *(.rodata.*unicode* .rodata.*flt2dec* .rodata.*dec2flt*)
    }
    .gcc_except_table : { *(.gcc_except_table*) }
} INSERT AFTER .eh_frame;
