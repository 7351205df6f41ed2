// Counts each output's ones over the rows of simulation/patterns.py.
// Standard input gives whether they are random, how many (a multiple of 512), and the keys.
#include <cstdint>
#include <cstring>
#include <iostream>

#include "ports.h"

#ifdef GENERATED_WORDS
enum { WORDS = GENERATED_WORDS };
#else
#include "Vtop.h"
enum { WORDS = 8 };
#endif

typedef uint64_t Words __attribute__((vector_size(8 * WORDS)));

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
    Words lanes;
    for (int lane = 0; lane < WORDS; lane++) lanes[lane] = lane;
#ifndef GENERATED_WORDS
    Vtop top;
#endif
    for (uint64_t word = 0; word < rows / 64; word += WORDS) {
        Words index = word + lanes;
#ifdef GENERATED_WORDS
        static Words x[INPUTS], y[OUTPUTS];
        for (int i = 0; i < INPUTS; i++) x[i] = pattern(random, keys[i], i, index);
        run(x, y);
        for (int o = 0; o < OUTPUTS; o++)
            for (int lane = 0; lane < WORDS; lane++) ones[o][lane] += __builtin_popcountll(y[o][lane]);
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
    for (auto& counts : ones) {
        uint64_t total = 0;
        for (uint64_t count : counts) total += count;
        std::cout << total << "\n";
    }
}
