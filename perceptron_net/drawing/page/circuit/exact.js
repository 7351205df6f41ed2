// Exact numbers: a BigInt numerator over a positive BigInt denominator, in lowest terms.

const abs = (n) => (n < 0n ? -n : n);

function gcd(a, b) {
  while (a !== 1n && b !== 0n) [a, b] = [b, a % b];
  return abs(a);
}

/** One BigInt over another, as a float. */
function quotient(top, bottom) {
  const excess = BigInt(4 * Math.max(abs(bottom).toString(16).length - 128, 0));
  return Number(top >> excess) / Number(bottom >> excess);
}

class Exact {
  constructor(top, bottom = 1n) {
    const divisor = (bottom < 0n ? -1n : 1n) * gcd(bottom, top);
    this.top = top / divisor;
    this.bottom = bottom / divisor;
  }

  /** An integer (12, 0xff, 0b11), a decimal (-.5, 1e-3) or a fraction (1/3); else null. */
  static parse(text, mostDigits = Infinity) {
    if (text.length > mostDigits) return null;
    const parts = text
      .replace(/[−–]/g, "-")
      .split("/")
      .map((part) => {
        const radix = /^([+-]?)(0x[0-9a-f]+|0b[01]+)$/i.exec(part.trim());
        if (radix) return new Exact(BigInt(radix[2]) * BigInt(`${radix[1]}1`));
        const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(part.trim());
        if (!match) return null;
        const [, sign, whole, places = "", exponent = "0"] = match;
        if (Math.abs(exponent) > mostDigits) return null;
        const digits = BigInt(sign + whole + places);
        const shift = BigInt(exponent) - BigInt(places.length);
        return shift < 0n ? new Exact(digits, 10n ** -shift) : new Exact(digits * 10n ** shift);
      });
    if (parts.length > 2 || parts.includes(null)) return null;
    const [value, divisor = ONE] = parts;
    return divisor.sign === 0 ? null : value.times(new Exact(divisor.bottom, divisor.top));
  }

  get sign() {
    return Number(this.top > 0n) - Number(this.top < 0n);
  }

  plus(other) {
    return new Exact(this.top * other.bottom + other.top * this.bottom, this.bottom * other.bottom);
  }

  times(other) {
    return new Exact(this.top * other.top, this.bottom * other.bottom);
  }

  negated() {
    return new Exact(-this.top, this.bottom);
  }

  equals(other) {
    return this.top === other.top && this.bottom === other.bottom;
  }

  /** The nearest float, even where the top and the bottom are too large for one. */
  toFloat() {
    return quotient(this.top, this.bottom);
  }

  /** In full: an integer, a decimal if there is a finite one, or else a fraction. */
  toString() {
    const [sign, size] = [this.sign < 0 ? "−" : "", abs(this.top)];
    if (this.bottom === 1n) return sign + size;
    const places = this.bottom.toString(2).length; // Enough for every factor of 2 or 5.
    const scaled = size * 10n ** BigInt(places);
    if (scaled % this.bottom !== 0n) return `${sign}${size}/${this.bottom}`;
    const digits = String(scaled / this.bottom).padStart(places + 1, "0");
    return `${sign}${digits.slice(0, -places)}.${digits.slice(-places).replace(/0+$/, "")}`;
  }

  /** In full if that fits in `room` characters, or else rounded towards fitting and marked ≈. */
  short(room = 10) {
    const text = String(this);
    if (text.length <= room) return text;
    const shift = String(this.bottom).length + 5;
    const digits = String((abs(this.top) * 10n ** BigInt(shift)) / this.bottom);
    const rounded = [3, 2, 1, 0].map((places) => {
      const [lead, carry] = Number(`${digits[0]}.${digits.slice(1, 9)}`)
        .toExponential(places)
        .split("e");
      const power = digits.length - 1 - shift + Number(carry);
      const size = Math.abs(power) < 3 ? Number(`${lead}e${power}`) : `${Number(lead)}e${power}`;
      return `≈${this.sign < 0 ? "-" : ""}${size}`.replaceAll("-", "−");
    });
    return rounded.find(({ length }) => length <= room) ?? rounded.at(-1);
  }

  /** As text that reads back as the same number, with long runs of zeros as powers of ten. */
  saved() {
    const brief = (whole) =>
      String(whole).replace(/([1-9])(0{20,})$/, (_, last, zeros) => `${last}e${zeros.length}`);
    const text = String(this).replace("−", "-");
    return text.length <= 100
      ? text
      : `${brief(this.top)}/${brief(this.bottom)}`.replace(/\/1$/, "");
  }
}

function commonDenominator(numbers) {
  return numbers.reduce((common, { bottom }) => (common / gcd(bottom, common)) * bottom, 1n);
}

const ZERO = new Exact(0n);
const ONE = new Exact(1n);
const MINUS_ONE = new Exact(-1n);
