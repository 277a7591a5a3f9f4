#include <stddef.h>
#include <stdint.h>

// cstack_start_thread starts a thread that runs jobs for ever. It returns 0 or an error number.
int cstack_start_thread(size_t stack_size);

// cstack_submit hands a job to the next thread that is free.
void cstack_submit(uintptr_t job);
