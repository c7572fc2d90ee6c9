// What the reader has chosen. It lives in the address, so it survives a link, a reload and Back.
// Names from the data reach the page as text nodes and through fillText alone.

const $ = (id) => document.getElementById(id);
const data = (id) => JSON.parse($(id).textContent);
const summary = data("summary");
const words = (name) => name.replaceAll("_", " ");
const KEYS = ["video", "relation", "frame", "object", "predicate", "threshold", "cause", "hide", "sort"];
const view = {}; // each value is text, and is empty if nothing is chosen
let pendingWrite;

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of KEYS) view[key] = given.get(key) ?? "";
}

function writeAddress(method = "replaceState") {
  clearTimeout(pendingWrite);
  const chosen = KEYS.filter((key) => view[key] !== "").map((key) => [key, view[key]]);
  history[method](null, "", `#${new URLSearchParams(chosen)}`);
}

// Browsers refuse a flood of changes, such as dragging or a held key would make.
function writeAddressSoon() {
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(writeAddress, 150);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function barRow(tag, label, value, from, to) {
  const bar = element("span", "bar");
  Object.assign(bar.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
  return element(tag, "row", element("span", "", label), element("small", "", value), element("span", "lane", bar));
}

function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? 3 + digits : 2, "0");
  const minutes = Math.floor(rounded / 60) % 60, hours = Math.floor(rounded / 3600);
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}
