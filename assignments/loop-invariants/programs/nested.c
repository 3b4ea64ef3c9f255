// `i * width` can leave the inner loop, and `width * height` both.
#include <stdio.h>

int grid(int width, int height) {
    int sum = 0;
    for (int i = 0; i < height; i++)
        for (int j = 0; j < width; j++)
            sum += i * width + j + width * height;
    return sum;
}

int main(void) {
    printf("%d\n", grid(3, 50));
    return 0;
}
