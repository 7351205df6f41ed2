// The state in the address, such as #in.x=0.5&bias.go=-3&part=add&end. The last word shows that a
// link was not cut short. Keys are only looked up, and values are only read as numbers.

const OFFSET_WORDS = ["biases", "thresholds"];

/** The address of this state, or nothing if the page is as it began. */
function addressOf(state, view = state.view) {
  const pair = ({ key, get }) => [key, get().saved()];
  const pairs = state.edits().map(pair);
  if (state.past.length > 0) pairs.push(["steps", spellSteps(state.past)]);
  if (state.thresholds !== data.thresholds)
    pairs.push(["show", OFFSET_WORDS[Number(state.thresholds)]]);
  for (const name of view.names()) pairs.push(["part", name]);
  const moved = state.given.some((value, signal) => !value.equals(opening.given[signal]));
  if (!moved && pairs.length === 0) return "";
  return `${new URLSearchParams([...state.inputSettings().filter(differs).map(pair), ...pairs])}&end`;
}

/** The state that an address stands for. A damaged one throws a Mistake, and none of it is used. */
function stateAt(address) {
  if (!address) return State.opening();
  const state = new State();
  if (!address.endsWith("&end"))
    throw new Mistake("It is cut short, or was not made by this page.");
  const all = [...state.inputSettings(), ...state.unitSettings(state.unitSignals())];
  const unset = new Map(all.map((setting) => [setting.key, setting]));
  for (const [key, text] of new URLSearchParams(address.slice(0, -"&end".length))) {
    const box = key === "part" && state.view.boxNamed(text);
    if (box) {
      state.view = state.view.opened(box);
    } else if (key === "show" && OFFSET_WORDS.includes(text)) {
      state.thresholds = text === "thresholds";
    } else {
      try {
        if (key === "steps" && CLOCKED && state.past.length === 0) {
          state.past = readSteps(text, state);
          continue;
        }
        const setting = unset.get(key);
        if (!unset.delete(key)) throw new Mistake();
        setting.set(setting.read(text));
      } catch (error) {
        throw error instanceof Mistake
          ? new Mistake(`${quoted(`${key}=${text}`)} does not fit this circuit.`)
          : error;
      }
    }
  }
  return state;
}

/** Writes the address at once, but slows down before a browser would refuse to go on.

    Opening a part adds an entry to the browser's history. The entries of one `visit` differ only
    in what is open, so going between them keeps the work. `depth` counts those behind this one. */
class AddressBar {
  recent = 0;
  entry = history.state ?? this.newVisit();

  newVisit() {
    return (this.entry = { visit: Math.random(), depth: 0 });
  }

  write(how, address) {
    history[how](this.entry, "", location.href.split("#")[0] + (address && `#${address}`));
  }

  push(address) {
    clearTimeout(this.timer);
    this.entry = { ...this.entry, depth: this.entry.depth + 1 };
    this.write("pushState", address);
  }

  show(address) {
    clearTimeout(this.timer);
    if (address === location.hash.slice(1) && history.state) return;
    const write = () => this.write("replaceState", address);
    if (this.recent >= 50) {
      this.timer = setTimeout(write, 250);
      return;
    }
    this.recent++;
    setTimeout(() => this.recent--, 10_000);
    write();
  }
}
