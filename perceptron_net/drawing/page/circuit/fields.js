// A box for a setting. Text that cannot be read stays in it, with its message, until it is mended.

/** A box of `width` characters never moves its neighbours. Any other grows with its text. */
function numberField(state, setting, update, width = null) {
  const { key, label } = setting;
  const input = make("input", {
    type: "text",
    "aria-label": label,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const problem = make("span", { class: "problem", role: "alert" });
  let before = null; // While the user types, the value that the box had at first.

  const attempt = (text, otherwise) => {
    try {
      setting.set(setting.read(text));
      state.mistakes.delete(key);
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      otherwise(error.message);
    }
    update();
  };
  const show = () => {
    const mistake = state.mistakes.get(key);
    const text = mistake?.text ?? (before ? input.value : String(setting.get()));
    if (input.value !== text) input.value = text;
    input.style.width = `calc(${width ?? Math.min(Math.max(text.length, 3), 24)}ch + 1.2rem)`;
    input.setAttribute("aria-invalid", Boolean(mistake));
    if (problem.textContent !== (mistake?.message ?? ""))
      problem.textContent = mistake?.message ?? "";
  };

  input.addEventListener("input", () => {
    before ??= setting.get();
    attempt(input.value, (message) => {
      setting.set(before); // On the way to 99, the 9 was never meant.
      state.mistakes.set(key, { label, text: input.value, message, last: before });
    });
  });
  input.addEventListener("change", () => {
    before = null;
    show();
  });
  let entering = false; // A first click selects the number, and a second places the caret.
  input.addEventListener("pointerdown", () => (entering = document.activeElement !== input));
  onClick(input, () => entering && input.selectionStart === input.selectionEnd && input.select());
  input.addEventListener("blur", () => (before = null));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowUp: ONE, ArrowDown: MINUS_ONE, Escape: ZERO }[event.key];
    if (!step) return;
    event.preventDefault();
    before = null;
    attempt(setting.get().plus(step).saved(), () => {});
  });
  return { input, show, element: make("span", {}, input, problem) };
}

/** Go to a box, ready to type over its number. */
function typeOver(input) {
  input.focus();
  input.select();
}
