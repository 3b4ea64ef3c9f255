// With the loop over the channels written out, lanes take 8 whole pixels at a time. Saves cycles.
//   loupec explain --only unroll-rows,vectorize examples/unroll-rows.c
#include <stdio.h>

float picture[1000][3] = {{1, 2, 3}}, faded[1000][3];

int main(void) {
    for (int i = 0; i < 1000; i++)
        for (int channel = 0; channel < 3; channel++)
            faded[i][channel] = picture[i][channel] * 0.5f + 1;
    printf("%g %g\n", faded[0][2], faded[999][0]);
    return 0;
}
