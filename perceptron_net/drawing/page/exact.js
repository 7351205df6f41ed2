// Exact numbers: a BigInt numerator over a positive BigInt denominator, in lowest terms.

const abs = (n) => (n < 0n ? -n : n);

class Exact {
  constructor(top, bottom = 1n) {
    let [a, b] = [bottom, top];
    while (a !== 1n && b !== 0n) [a, b] = [b, a % b];
    const divisor = bottom < 0n ? -abs(a) : abs(a);
    this.top = top / divisor;
    this.bottom = bottom / divisor;
  }

  /** An integer (12, 0xff, 0b11), a decimal (-.5, 1e-3) or a fraction (1/3); else null. */
  static parse(text, mostDigits = Infinity) {
    if (text.length > mostDigits) return null;
    const parts = text.replaceAll("−", "-").split("/").map((part) => {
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

  /** For the diagram: in full if that is short, else rounded and marked ≈. */
  short() {
    const text = String(this);
    if (text.length <= 10) return text;
    const shift = String(this.bottom).length + 5;
    const digits = String((abs(this.top) * 10n ** BigInt(shift)) / this.bottom);
    const power = digits.length - 1 - shift;
    const lead = Number(`${digits[0]}.${digits.slice(1, 6)}`);
    const plain = Math.abs(power) < 4;
    const size = plain ? (lead * 10 ** power).toPrecision(4) : `${lead.toFixed(3)}e${power}`;
    return `≈${this.sign < 0 ? "-" : ""}${size}`.replaceAll("-", "−");
  }
}

const ZERO = new Exact(0n);
const ONE = new Exact(1n);
const MINUS_ONE = new Exact(-1n);
