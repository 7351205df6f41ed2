// The state in the address, such as #in.x=0.5&bias.go=-3&part=add&end. The last word shows that a
// link was not cut short. Keys are only looked up, and values are only read as numbers.

const OFFSET_WORDS = ["biases", "thresholds"];

/** The address of this state, or nothing if the page is as it began. */
function addressOf(state, edits) {
  const changed = [...state.inputSettings().filter(differs), ...edits];
  const pairs = changed.map(({ key, get }) => [key, get().saved()]);
  if (state.thresholds !== data.thresholds)
    pairs.push(["show", OFFSET_WORDS[Number(state.thresholds)]]);
  for (const { box } of state.view.path().slice(1)) pairs.push(["part", box.name]);
  return pairs.length ? `${new URLSearchParams(pairs)}&end` : "";
}

/** The state that an address stands for. A damaged one throws a Mistake, and none of it is used. */
function stateAt(address) {
  const state = new State();
  if (!address) return state;
  if (!address.endsWith("&end"))
    throw new Mistake("It is cut short, or was not made by this page.");
  const all = [...state.inputSettings(), ...state.unitSettings(state.unitSignals())];
  const unset = new Map(all.map((setting) => [setting.key, setting]));
  for (const [key, text] of new URLSearchParams(address.slice(0, -"&end".length))) {
    const box = key === "part" && state.view.nodes("box").find(({ name }) => name === text);
    if (box) {
      state.view = state.view.opened(box);
    } else if (key === "show" && OFFSET_WORDS.includes(text)) {
      state.thresholds = text === "thresholds";
    } else {
      try {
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

/** Writes the address at once, but slows down before a browser would refuse to go on. */
class AddressBar {
  recent = 0;

  show(address) {
    clearTimeout(this.timer);
    if (address === location.hash.slice(1)) return;
    const write = () =>
      history.replaceState(null, "", location.href.split("#")[0] + (address && `#${address}`));
    if (this.recent >= 50) {
      this.timer = setTimeout(write, 250);
      return;
    }
    this.recent++;
    setTimeout(() => this.recent--, 10_000);
    write();
  }
}
