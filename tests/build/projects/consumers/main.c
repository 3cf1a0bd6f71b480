#include <stdio.h>

#ifdef WITH_HEADER
#include <cuctor/marks.h>  // As the library's own header might.
#endif

int read_middle(void);

int main(void) { printf("%d\n", read_middle()); }
