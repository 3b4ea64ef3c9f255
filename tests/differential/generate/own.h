// The header of the generated programs. Its code is inlined, described and blamed like their own.
#pragma once

#define QUOTE(x) #x
#define JOIN(x, y) x##y

static const char *const words[] = {"zero", "one", "two", "three"};

static int weigh(const char *text, int count) {
    int weight = __LINE__;
    for (int i = 0; i < count; i++) weight += text[i] * (i + 1);
    return weight;
}
