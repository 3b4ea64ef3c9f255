// The functions that work on bytes. Memory is only ever accessed as its own type, so they take whole
// elements where they can, and otherwise work out the bytes that C would have.

T *memset(T *to, const int byte, size_t size) {
    T pattern;
    if (byte != 0) {
        if (IS_STRUCT) __set_bytes(&pattern, byte, sizeof(T));
        else __set_bits(&pattern, 0x0101010101010101ul * (unsigned char)byte);
    }
    const long count = __min(size / sizeof(T), LONG_MAX);
    for (long i = 0; i < count; i++) to[i] = pattern;
    if (!IS_WHOLE && size % sizeof(T)) __set_bytes(to + count, byte, size % sizeof(T));
    return to;
}

T *memcpy(T *to, const U *from, size_t size) {
    if (ARE_ALIKE && (IS_WHOLE || size % sizeof(T) == 0)) {
        const long count = __min(size / sizeof(T), LONG_MAX);
        for (long i = 0; i < count; i++) to[i] = from[i];
    } else __copy_bytes(to, from, size);
    return to;
}

T *memmove(T *to, const U *from, size_t size) {
    if (ARE_ALIKE && (IS_WHOLE || size % sizeof(T) == 0)) {
        const long count = __min(size / sizeof(T), LONG_MAX);
        if (to <= from) for (long i = 0; i < count; i++) to[i] = from[i];
        else for (long i = count - 1; i >= 0; i--) to[i] = from[i];
    } else __copy_bytes(to, from, size);
    return to;
}

int memcmp(const T *first, const U *second, size_t size) {
    // Equal integers have equal bytes, so only the first pair that differs needs a closer look.
    if (ARE_ALIKE && !IS_STRUCT && !IS_FLOAT) {
        long i, count = __min(size / sizeof(T), LONG_MAX);
        for (i = 0; i < count; i++) if (first[i] != second[i]) break;
        first += i, second += i, size = __min(size - i * sizeof(T), sizeof(T));
    }
    unsigned char left[size], right[size];
    __to_bytes(first, size, left);
    __to_bytes(second, size, right);
    long at = -1;
    while (++at < size) if (left[at] != right[at]) return left[at] - right[at];
    return 0;
}

void __set_bytes(T *to, int byte, long size) {
    unsigned char bytes[sizeof(T)];
    long at = 0;
    while (at < size) bytes[at++] = byte;
    __from_bytes(to, size, bytes);
}

void __copy_bytes(T *to, const U *from, long size) {
    unsigned char bytes[size];
    __to_bytes(from, size, bytes);
    __from_bytes(to, size, bytes);
}

void __to_bytes(const T *from, long size, unsigned char *bytes) {
    while (size > 0) {
        if (IS_STRUCT) __each_member(__to_bytes, *from, size, bytes);
        else {
            unsigned long bits = __get_bits(from);
            long at = -1;
            while (++at < __min(size, sizeof(T))) bytes[at] = bits >> 8 * at;
        }
        from++, size -= sizeof(T), bytes += sizeof(T);
    }
}

// An element that the bytes end in keeps the rest of its own.
void __from_bytes(T *to, long size, const unsigned char *bytes) {
    while (size > 0) {
        if (IS_STRUCT) __each_member(__from_bytes, *to, size, bytes);
        else {
            unsigned long bits = size < sizeof(T) ? __get_bits(to) >> 8 * size << 8 * size : 0;
            long at = -1;
            while (++at < __min(size, sizeof(T))) bits |= (unsigned long)bytes[at] << 8 * at;
            __set_bits(to, bits);
        }
        to++, size -= sizeof(T), bytes += sizeof(T);
    }
}

// A float is a sign, a biased exponent and a fraction (IEEE 754). Every NaN has the same bits.
unsigned long __get_bits(const T *from) {
    if (!IS_FLOAT) return *from;
    else {
        const int width = 8 * sizeof(T), fraction = width == 32 ? 23 : 52;
        const long all_ones = width == 32 ? 255 : 2047, bias = all_ones / 2;
        double x = *from, exponent = fmax(logb(x), 1 - bias);
        unsigned long sign = (unsigned long)signbit(x) << width - 1;
        if (!isfinite(x)) return sign | all_ones << fraction | (long)isnan(x) << fraction - 1;
        // The leading digit, which a normal number does not store, adds the 1 that its exponent lacks.
        long digits = __scale(fabs(x), fraction - exponent);
        return sign | ((long)exponent + bias - 1 << fraction) + digits;
    }
}

void __set_bits(T *to, unsigned long bits) {
    const int width = 8 * sizeof(T), fraction = width == 32 ? 23 : 52;
    if (!IS_FLOAT) *to = bits << 64 - width >> 64 - width;
    else {
        const long all_ones = width == 32 ? 255 : 2047, bias = all_ones / 2;
        long exponent = bits >> fraction & all_ones, digits = bits & (1l << fraction) - 1;
        double x = exponent == all_ones ? (digits ? NAN : INFINITY)
                 : exponent == 0        ? __scale(digits, 1 - bias - fraction)
                                        : __scale(digits | 1l << fraction, exponent - bias - fraction);
        *to = bits >> width - 1 & 1 ? -x : x;
    }
}
