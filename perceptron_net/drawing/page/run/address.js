// The step in the address: #update=2 as a trace numbers it, #visit=5 or #result, after any gate=2&.

const ADDRESS_PAUSE = 350; // Browsers refuse a page that changes its address more often than this.
let [addressTimer, wantedAddress] = [null, ""];

function addressOf(gate, { step, isResult }) {
  const moment = step ? (step.update ? `update=${step.update}` : `visit=${step.visit}`) : "";
  return [gate > 0 && `gate=${gate + 1}`, isResult ? "result" : moment].filter(Boolean).join("&");
}

function writeAddress(address) {
  wantedAddress = address;
  if (addressTimer !== null || location.hash.slice(1) === address) return;
  history.replaceState(null, "", `#${address}`);
  addressTimer = setTimeout(() => {
    addressTimer = null;
    writeAddress(wantedAddress);
  }, ADDRESS_PAUSE);
}

/** The gate's number from 0, and a test for the moment that is meant. */
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const key = ["update", "visit"].find((name) => fields.has(name));
  const number = Number(fields.get(key));
  const isMeant = ({ step, isResult }) =>
    fields.has("result") ? isResult : number === 0 || step?.[key] === number;
  return { gate: Number(fields.get("gate") ?? 1) - 1, isMeant };
}
