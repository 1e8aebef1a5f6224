/* Makes a program need libiotrace, whatever the linker would otherwise drop. Constructors are never collected. */
void iotrace_anchor(void);

__attribute__((constructor)) static void anchor(void) {
    iotrace_anchor();
}
