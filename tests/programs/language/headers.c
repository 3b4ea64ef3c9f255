// A header defines its macros, once, and `#undef` removes them.
#include <stdio.h>

#if defined INT_MAX || defined bool || defined M_PI || defined assert || defined UINT64_C
#error defined before its header
#endif
#if !(__STDC__ && __STDC_HOSTED__ && __STDC_VERSION__ >= 199901L && __LP64__ && __SIZEOF_LONG__ == 8)
#error not predefined
#endif

#undef M_E
#define PRIu64 "I64u"
#define LIMITS <limits.h>
#include LIMITS
#include <float.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <tgmath.h>
#if !(defined INT_MAX && defined INT32_MAX && defined PRIo8 && defined UINT64_C && defined M_E)
#error not defined after its header
#endif
#if !(defined bool && defined true && __bool_true_false_are_defined && defined isnan && defined DBL_MAX)
#error not defined after its header
#endif

#undef M_PI
#undef EOF
#include <math.h>
#include <stdio.h>
#if defined M_PI || defined EOF || EOF != 0
#error still defined
#endif
#define M_PI 3.0

int calls;
int count(void) { return ++calls; }
#define NDEBUG
#include <assert.h>
void quiet(void) { assert(count()); }
#undef NDEBUG
#include <assert.h>
void checked(void) { assert(count()); }
#define NDEBUG
void still_checked(void) { assert(count()); }
#include <assert.h>
void quiet_again(void) { assert(count()); }

// The size of a value's type, whether it is signed, and the value.
#define SHOW(x) printf("%zu %d %lx\n", sizeof(x), (x) * 0 - 1 < 0, (unsigned long)(x))
#define SHOW_TYPE(type) printf("%zu%c ", sizeof(type), (type)-1 < 0 ? 's' : 'u')

int main(void) {
    quiet(), checked(), still_checked(), quiet_again();
    printf("%d %.2f\n", calls, M_PI);

    SHOW(INTMAX_MIN), SHOW(UINTMAX_MAX), SHOW(INTPTR_MAX), SHOW(PTRDIFF_MIN), SHOW(SIZE_MAX);
    SHOW(UINT_LEAST16_MAX), SHOW(UINT_LEAST32_MAX), SHOW(INT_FAST8_MIN), SHOW(INT_FAST16_MAX);
    SHOW(RAND_MAX), SHOW(BUFSIZ), SHOW(__INT_MAX__);
    SHOW(UINT8_C(255)), SHOW(INT32_C(-5)), SHOW(UINT32_C(4294967295)), SHOW(INT64_C(-0x80000000));
    SHOW(UINT64_C(14695981039346656037)), SHOW(UINTMAX_C(1) << 63), SHOW(INTMAX_C(010));

    SHOW_TYPE(intmax_t), SHOW_TYPE(uintmax_t), SHOW_TYPE(intptr_t), SHOW_TYPE(uintptr_t);
    SHOW_TYPE(ptrdiff_t), SHOW_TYPE(int_least8_t), SHOW_TYPE(uint_least16_t), SHOW_TYPE(int_least32_t);
    SHOW_TYPE(uint_fast8_t), SHOW_TYPE(int_fast16_t), SHOW_TYPE(uint_fast32_t);
    puts(PRIu8 " " PRId16 " " PRIiFAST16 " " PRIoLEAST32 " " PRIX64 " " PRIxPTR " " PRIdMAX);
    puts(SCNu8 " " SCNd16 " " SCNiFAST16 " " SCNoLEAST32 " " SCNx64 " " SCNuFAST8 " " SCNdMAX);
    const uint64_t keys[] = {UINT64_C(1), UINT64_C(2), UINT64_C(3)};
    printf("%s %" PRIu64 "\n", PRIu64, keys[1] * UINT64_C(10));
}
