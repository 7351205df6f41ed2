/* The sign of a weighted sum, in which a double stands for its shortest decimal: so 0.1 + 0.2 is
 * exactly 0.3. Doubles settle all but the nearest ties, and whole numbers settle those. */

/* `digits` times ten to the `place` is a weight, or nine digits of one. So is `rounded`, nearly.
 * It weighs x[source] if `real`, and otherwise s[source]. */
typedef struct { double rounded; int32_t digits, source; int16_t place, real; } pnet_term;
typedef struct { int64_t digits; int place; } pnet_decimal;
/* A whole number, lowest word first. None here passes 2^1085. */
enum { pnet_words = 35 };
typedef struct { uint32_t word[pnet_words]; } pnet_big;

static void pnet_multiply(pnet_big *a, uint32_t factor)
{
    uint64_t carry = 0;
    for (int i = 0; i < pnet_words; i++, carry >>= 32) {
        carry += (uint64_t)a->word[i] * factor;
        a->word[i] = (uint32_t)carry;
    }
}

/* Doubles it so many times, which is not at all if `times` is negative. */
static void pnet_shift(pnet_big *a, int times)
{
    for (; times > 0; times -= 31) pnet_multiply(a, (uint32_t)1 << (times < 31 ? times : 31));
}

static void pnet_subtract(pnet_big *a, const pnet_big *b)
{
    uint64_t borrow = 0;
    for (int i = 0; i < pnet_words; i++) {
        uint64_t difference = (uint64_t)a->word[i] - b->word[i] - borrow;
        a->word[i] = (uint32_t)difference;
        borrow = difference >> 63;
    }
}

static int pnet_compare(const pnet_big *a, const pnet_big *b)
{
    for (int i = pnet_words - 1; i >= 0; i--)
        if (a->word[i] != b->word[i]) return a->word[i] > b->word[i] ? 1 : -1;
    return 0;
}

/* Steele and White's method: give digits until they can be no other double's. */
static pnet_decimal pnet_shortest(double value)
{
    const uint64_t leading = (uint64_t)1 << 52;
    union { double value; uint64_t bits; } parts = {value};
    int exponent = (int)(parts.bits >> 52 & 0x7ff);
    uint64_t mantissa = parts.bits % leading + (exponent ? leading : 0);
    pnet_decimal result = {0, 0};
    if (!mantissa) return result;

    /* The value is rest / one. Half the gap to the next double is above / one, or below / one. */
    pnet_big rest = {{(uint32_t)(mantissa << 2), (uint32_t)(mantissa >> 30)}}, one = {{4}};
    pnet_big above = {{2}}, below = {{mantissa == leading && exponent > 1 ? 1u : 2u}};
    exponent = (exponent ? exponent : 1) - 1075;
    pnet_shift(&rest, exponent);
    pnet_shift(&above, exponent);
    pnet_shift(&below, exponent);
    pnet_shift(&one, -exponent);
    for (; pnet_compare(&rest, &one) >= 0; result.place++) pnet_multiply(&one, 10);

    const int even = mantissa % 2 == 0; /* A decimal halfway between doubles is the even one's. */
    for (int down = 0, up = 0; !down && !up; result.place--) {
        pnet_multiply(&rest, 10);
        pnet_multiply(&above, 10);
        pnet_multiply(&below, 10);
        for (result.digits *= 10; pnet_compare(&rest, &one) >= 0; result.digits++)
            pnet_subtract(&rest, &one);
        pnet_big lack = one;
        pnet_subtract(&lack, &rest);
        down = pnet_compare(&rest, &below) < even;
        up = pnet_compare(&lack, &above) < even;
        if (up && (!down || pnet_compare(&lack, &rest) < result.digits % 2)) result.digits++;
    }
    if (value < 0) result.digits = -result.digits;
    return result;
}

/* Long addition, from the lowest decimal place up. */
static int pnet_exact_sign(const pnet_term terms[], long count, const double x[], const uint8_t s[])
{
    pnet_decimal values[pnet_most_terms];
    int place = 0, any_digit = 0;
    int64_t carry = 0;
    for (long i = 0; i < count; i++) {
        pnet_decimal bit = {terms[i].real ? 0 : s[terms[i].source], 0};
        values[i] = terms[i].real ? pnet_shortest(x[terms[i].source]) : bit;
        values[i].place += terms[i].place;
        if (values[i].place < place) place = values[i].place;
    }
    for (int more = 1; more; place++) {
        more = 0;
        for (long i = 0; i < count; i++) {
            if (values[i].place <= place) {
                carry += terms[i].digits * (values[i].digits % 10);
                values[i].digits /= 10;
            }
            more |= values[i].digits != 0;
        }
        int digit = (int)(carry % 10 + 10) % 10;
        any_digit |= digit;
        carry = (carry - digit) / 10;
    }
    return carry < 0 ? -1 : carry > 0 || any_digit;
}

static int pnet_sign(const pnet_term terms[], long count, const double x[], const uint8_t s[])
{
    double sum = 0, size = 0;
    for (long i = 0; i < count; i++) {
        double weight = terms[i].rounded;
        double value = terms[i].real ? x[terms[i].source] : s[terms[i].source];
        sum += weight * value;
        size += (weight < 0 ? -weight : weight) * ((value < 0 ? -value : value) + DBL_MIN);
    }
    /* Twice the most that rounding can have moved the sum. After an overflow, both tests fail. */
    double doubt = size * DBL_EPSILON * (double)(count + 3);
    return sum > doubt ? 1 : sum < -doubt ? -1 : pnet_exact_sign(terms, count, x, s);
}
