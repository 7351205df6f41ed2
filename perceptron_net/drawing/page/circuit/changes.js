// Which rows the edits have changed: found among all of them, or else among a sample.

const MOST_ROWS_COMPARED = 2 ** 20;
const MOST_ROWS_SAMPLED = 2 ** 14;
const MOST_WORK = 2 ** 26; // Rows times the size of the circuit.
const MILLISECONDS_AT_A_TIME = 20;

class Changes {
  /** Compare the two integer forms a little at a time, unless `subject` is what it was before. */
  compare(subject, circuit, forms) {
    if (subject === this.subject) return;
    clearTimeout(this.timer);
    Object.assign(this, { subject, circuit, found: [], visited: -1 });
    this.say(subject ? "Comparing with the original circuit…" : "");
    if (!subject) return;

    const size = circuit.wires + data.names.length;
    const most = Math.min(MOST_ROWS_COMPARED, 2 ** Math.floor(Math.log2(MOST_WORK / size)));
    this.sampled = ROWS > most;
    const count = this.sampled ? Math.min(most, MOST_ROWS_SAMPLED) : Number(ROWS);
    const outputs = data.outputs.flatMap((port) => port.signals);
    const [now, before] = forms;
    let tried = 0;
    const work = () => {
      const until = performance.now() + MILLISECONDS_AT_A_TIME;
      for (; tried < count && (tried % 32 || performance.now() < until); tried++) {
        this.fill(now.bits, tried);
        before.bits.set(now.bits.subarray(0, circuit.firstUnit));
        const [ours, theirs] = [now.run(), before.run()];
        if (outputs.some((signal) => ours[signal] !== theirs[signal])) this.found.push(tried);
      }
      if (tried < count) this.timer = setTimeout(work);
      else this.say(this.summary(count));
    };
    work();
  }

  /** The inputs of the row with this place in the comparison. A sample is the same every time. */
  fill(bits, place) {
    const random = (n) => scrambled(scrambled(place + 1) + n) >>> 0;
    let [rest, drawn] = [place, 0];
    for (const column of COUNTED) {
      const { signals } = column;
      if (isOneHot(column)) {
        const choice = (this.sampled ? random(drawn++) : rest) % signals.length;
        signals.forEach((signal, n) => (bits[signal] = Number(n === choice)));
        rest = Math.floor(rest / signals.length);
        continue;
      }
      for (let n = 0; n < signals.length; n++, rest >>>= 1) {
        if (this.sampled && n % 32 === 0) rest = random(drawn++);
        bits[signals[n]] = rest & 1;
      }
    }
  }

  summary(count) {
    const { circuit, found, sampled } = this;
    const share = `${found.length ? counted(found.length) : "none"} of`;
    const verb = found.length === 1 ? "differs" : "differ";
    const held = circuit.reals.size > 0 ? "With the real inputs as typed, " : "";
    let text = `${share} the ${counted(count)} rows ${verb} from the original circuit.`;
    if (count === 1)
      text = `the outputs ${found.length ? "differ from" : "are those of"} the original circuit.`;
    if (sampled) {
      text =
        `the ${allRows()} rows are too many to try, so ${counted(count)} were drawn at random: ` +
        `${share} those ${verb} from the original circuit.`;
    }
    return held ? held + text : text[0].toUpperCase() + text.slice(1);
  }

  say(text) {
    byId("changed").textContent = text;
    byId("go-to-change").hidden = this.found.length === 0 || ROWS === 1n;
  }

  /** The number of a changed row: a different one each time, in turn. */
  next() {
    this.visited = (this.visited + 1) % this.found.length;
    const bits = [];
    this.fill(bits, this.found[this.visited]);
    return rowNumber(bits.map((bit) => (bit ? ONE : ZERO)));
  }
}

/** 32 bits that look random: MurmurHash3's last step. */
function scrambled(word) {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}
