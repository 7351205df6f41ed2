// Counts each output's ones over the rows of simulation/patterns.py.
// Standard input gives whether they are random, how many (a multiple of 512), and the keys.
#include <cstdint>
#include <cstring>
#include <iostream>

#include "Vtop.h"
#include "ports.h"

typedef uint64_t Words __attribute__((vector_size(64)));

static inline Words pattern(bool random, uint64_t key, int input, Words index) {
    if (!random) return key ^ -(index >> ((input - 6) & 63) & 1);
    Words state = key + index * 0x9E3779B97F4A7C15;
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9;
    state = (state ^ state >> 27) * 0x94D049BB133111EB;
    return state ^ state >> 31;
}

int main() {
    static uint64_t keys[INPUTS], ones[OUTPUTS][8];
    bool random;
    uint64_t rows;
    std::cin >> random >> rows;
    for (uint64_t& key : keys) std::cin >> key;
    Vtop top;
#ifdef WIDE_INPUTS
    void* inputs[] = {WIDE_INPUTS};
    void* outputs[] = {WIDE_OUTPUTS};
#endif
    for (uint64_t word = 0; word < rows / 64; word += 8) {
        Words index = word + Words{0, 1, 2, 3, 4, 5, 6, 7};
#ifdef WIDE_INPUTS
        for (int i = 0; i < INPUTS; i++) {
            Words value = pattern(random, keys[i], i, index);
            memcpy(inputs[i], &value, 64);
        }
        top.eval();
        for (int o = 0; o < OUTPUTS; o++) {
            uint64_t value[8];
            memcpy(value, outputs[o], 64);
            for (int lane = 0; lane < 8; lane++) ones[o][lane] += __builtin_popcountll(value[lane]);
        }
#else
        Words columns[INPUTS];
        for (int i = 0; i < INPUTS; i++) columns[i] = pattern(random, keys[i], i, index);
        for (int bit = 0; bit < 64; bit++) {
            Words x = {}, y = {};
            for (int i = 0; i < INPUTS; i++) x |= (columns[i] >> bit & 1) << i;
            for (int lane = 0; lane < 8; lane++) {
                top.x = x[lane];
                top.eval();
                y[lane] = top.y;
            }
            for (int o = 0; o < OUTPUTS; o++)
                for (int lane = 0; lane < 8; lane++) ones[o][lane] += y[lane] >> o & 1;
        }
#endif
    }
    for (auto& lanes : ones) {
        uint64_t total = 0;
        for (uint64_t count : lanes) total += count;
        std::cout << total << "\n";
    }
}
