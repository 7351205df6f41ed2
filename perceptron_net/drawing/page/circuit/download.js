// The edited circuit as a file. Python wrote all of it but the numbers, which go between the
// pieces of `data.form`.

function circuitFile(circuit) {
  const numbers = circuit.units.flatMap((unit) => {
    const { weights, bias } = circuit.converted(unit, circuit.bipolar);
    return [...weights, unit.asThreshold ? bias.negated() : bias];
  });
  return data.form.map((piece, place) => piece + (numbers[place]?.saved() ?? "")).join("");
}

function download(circuit) {
  const href = URL.createObjectURL(new Blob([circuitFile(circuit)], { type: "application/yaml" }));
  const stem = data.name.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 60);
  make("a", { href, download: `${stem}_edited.yaml` }).click();
}
