// The rows of the truth table. They count through the columns of inputs, the last one fastest. A
// column of categories has a bit for each, and counts only the rows in which one is high.

const COUNTED = data.columns.inputs.filter((column) => !column.real).reverse();
const ROWS = COUNTED.reduce((count, column) => count * valuesOf(column), 1n);

function isOneHot({ words, signals }) {
  return Boolean(words) && signals.length > 1;
}

function valuesOf(column) {
  return isOneHot(column) ? BigInt(column.signals.length) : 1n << BigInt(column.signals.length);
}

/** Which of its values a column has, or −1 if its bits spell no category. */
function choiceIn(values, column) {
  const bits = packed(values, column.signals);
  if (!isOneHot(column)) return bits;
  return BigInt(column.signals.findIndex((_, place) => bits === 1n << BigInt(place)));
}

function withChoice(values, column, choice) {
  return withBits(values, column.signals, isOneHot(column) ? 1n << choice : choice);
}

/** The number of the row with these inputs, or of one near it. */
function rowNumber(values) {
  return COUNTED.reduceRight((number, column) => {
    const choice = choiceIn(values, column);
    return number * valuesOf(column) + (choice < 0n ? 0n : choice);
  }, 0n);
}

function withRow(values, number) {
  const copy = [...values];
  for (const column of COUNTED) {
    const choice = number % valuesOf(column);
    const bits = isOneHot(column) ? 1n << choice : choice;
    column.signals.forEach((signal, n) => (copy[signal] = (bits >> BigInt(n)) & 1n ? ONE : ZERO));
    number /= valuesOf(column);
  }
  return copy;
}

function allRows() {
  if (ROWS <= 2n ** 32n) return counted(ROWS);
  const power = ROWS.toString(2).length - 1;
  return `${ROWS === 1n << BigInt(power) ? "" : "over "}2^${power}`;
}
