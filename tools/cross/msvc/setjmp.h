// All that clang's intrin.h wants of setjmp.h. MinGW's declares _setjmp otherwise than Microsoft's.
typedef struct unused_jump *jmp_buf;
