// The edited circuit as a file. Python wrote all of it but the numbers, which go between the
// pieces of `data.form`.

function circuitFile(circuit) {
  const numbers = circuit.units.flatMap((unit) => {
    const { weights, bias } = circuit.converted(asWritten(unit), circuit.bipolar);
    return [...weights, unit.asThreshold ? bias.negated() : bias];
  });
  return data.form.map((piece, place) => piece + (numbers[place]?.saved() ?? "")).join("");
}

/** Without `update`, a unit keeps its value by a wire too light to decide anything but a tie. */
function asWritten(unit) {
  if (!unit.keeps || !data.keepsByWire) return unit;
  const light = new Exact(1n, 2n * commonDenominator([...unit.weights, unit.bias]));
  return { ...unit, sources: [...unit.sources, unit.held], weights: [...unit.weights, light] };
}

function download(circuit) {
  const href = URL.createObjectURL(new Blob([circuitFile(circuit)], { type: "application/yaml" }));
  const stem = data.name.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 60);
  make("a", { href, download: `${stem}_edited.yaml` }).click();
}
