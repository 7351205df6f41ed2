// Cutting the plane of two inputs, signals 2 and 3, into cells in which no unit changes.

const MOST_CUTTING = 5e6; // Wires visited. Past this, the picture would lag behind the typing.

/** The unit's sum as a line in the two inputs, given the bits before it; or its fixed value. */
function lineOf({ sources, weights, bias, tieHigh }, bits) {
  const zero = bias - bias; // A float or a BigInt, like the weights.
  const terms = [zero, zero, bias];
  sources.forEach((source, place) => {
    if (source === 2 || source === 3) terms[source - 2] += weights[place];
    else if (bits[source]) terms[2] += weights[place];
  });
  const largest = abs(terms[0]) > abs(terms[1]) ? abs(terms[0]) : abs(terms[1]);
  if (largest <= 0) return { fixed: tieHigh ? terms[2] >= 0 : terms[2] > 0 };
  const scaled = (term) => (typeof term === "bigint" ? quotient(term, largest) : term / largest);
  return { line: terms.map((term) => Math.min(Math.max(scaled(term), -1e300), 1e300)) };
}

/** The lines of the units that read only the inputs, with their signals. */
function firstLines({ units, firstUnit, bits }) {
  return units.flatMap((unit, number) => {
    const { line } = unit.sources.every((source) => source < firstUnit) ? lineOf(unit, bits) : {};
    return line ? [{ line, signal: firstUnit + number }] : [];
  });
}

/** The polygons within the corners, each with its bits up to `wanted`; or null if too many. */
function cellsOf({ units, firstUnit, bits: start }, corners, wanted) {
  if (wanted === 2 || wanted === 3) {
    const polygon = cut(corners, [3 - wanted, wanted - 2, -0.5]).kept;
    return [{ polygon, bits: start.slice().fill(1) }];
  }
  const [cells, waiting] = [[], [{ polygon: corners, bits: start.slice(), signal: firstUnit }]];
  let work = 0;
  while (waiting.length > 0) {
    let { polygon, bits, signal } = waiting.pop();
    for (; signal <= wanted; signal++) {
      const unit = units[signal - firstUnit];
      if ((work += unit.sources.length + 10) > MOST_CUTTING) return null;
      const { line, fixed } = lineOf(unit, bits);
      const [above, below] = line
        ? [line, line.map((term) => -term)].map((side) => cut(polygon, side).kept)
        : [];
      bits[signal] = line ? above.length > 0 : fixed;
      if (above?.length && below.length) {
        waiting.push({ polygon: below, bits: bits.slice().fill(0, signal), signal: signal + 1 });
        polygon = above;
      }
    }
    cells.push({ polygon, bits });
  }
  return cells;
}
