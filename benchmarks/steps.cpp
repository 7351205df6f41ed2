// Clocks the circuit once for each 64-bit word of inputs in the file that is named.
// It prints a checksum of the outputs, in which every step has its own weight.
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "Vtop.h"

int main(int, char** arguments) {
    static uint64_t inputs[4096];
    FILE* file = fopen(arguments[1], "rb");
    Vtop top;
    uint64_t checksum = 0, weight = 1;
    while (size_t count = fread(inputs, sizeof *inputs, 4096, file))
        for (size_t step = 0; step < count; step++, weight += 2) {
            top.x = inputs[step];
            top.clock = 0;
            top.eval();
            uint32_t words[sizeof top.y / 4];
            memcpy(words, &top.y, sizeof words);
            for (uint32_t word : words) checksum += weight * word;
            top.clock = 1;
            top.eval();
        }
    printf("%llu\n", (unsigned long long)checksum);
}
