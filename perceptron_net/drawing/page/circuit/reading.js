// Reading what the user types. Each reader gives an exact number, or throws a Mistake.

class Mistake extends Error {}

function quoted(text) {
  return `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`;
}

/** Any exact number, in which a comma is a decimal point unless it may mark thousands. */
function readNumber(text, wanted = "a number, such as 3, −0.5 or 1/3") {
  if (/(^|[^\d.])[1-9]\d{0,2},\d{3}(?!\d)/.test(text)) {
    throw new Mistake(
      "This comma could mark decimals or thousands. Write a point, or leave it out.",
    );
  }
  const number = Exact.parse(text.replace(/(\d),(\d)/g, "$1.$2"), data.mostDigits);
  if (number === null) throw new Mistake(`Type ${wanted}.`);
  if (number.saved().length > data.mostDigits)
    throw new Mistake("This number has too many digits.");
  return number;
}

/** A bus's value. As at the command, a 0 or 1 for each bit is binary: 0011 on four bits is 3. */
function readBus(text, width) {
  const digits = text.trim();
  if (digits.length === width && /^[01]+$/.test(digits)) return new Exact(BigInt(`0b${digits}`));
  if (/^\+?0\d+$/.test(digits)) {
    throw new Mistake(
      `Type a 0 or 1 for each of the ${width} bits, or a number with no leading zero.`,
    );
  }
  const most = (1n << BigInt(width)) - 1n;
  const wanted = `a whole number from 0 to ${width > 32 ? `2^${width} − 1` : most}`;
  const number = readNumber(text, wanted);
  if (number.bottom !== 1n || number.top < 0n || number.top > most)
    throw new Mistake(`Type ${wanted}.`);
  return number;
}
