// Dragging the corners of terms.
// The fields hold the truth: a handle writes to its field, and the server draws the curves.

const on = (name, listener, capture) => document.addEventListener(name, listener, capture);
const byId = (id) => document.getElementById(id);
const MOVABLE = ".handle, .grip";
const handles = () => [...document.querySelectorAll(".handle")];
const fieldOf = (handle) => byId(handle.dataset.field);

function axisOf(handle) {
  const { low, high, step } = handle.parentElement.dataset;
  return { low: Number(low), high: Number(high), step: Number(step) };
}

// A grip moves a whole term, and lies in the middle of its corners.
const isGrip = (handle) => handle.matches(".grip");
const cornersOf = (handle) => handles().filter(({ dataset }) => dataset.term === handle.dataset.term && !dataset.origin);

// A width is a distance from another corner.
function placeOf(handle) {
  if (isGrip(handle)) {
    const places = cornersOf(handle).map(placeOf);
    return (Math.min(...places) + Math.max(...places)) / 2;
  }
  const { origin, direction } = handle.dataset;
  const value = fields.numberIn(fieldOf(handle));
  return origin ? fields.numberIn(byId(origin)) + direction * value : value;
}

// The handle and those that share its corner.
function movingWith(handle) {
  const { group } = handle.dataset;
  if (!group || !byId("edit-together")?.checked) return [handle];
  return handles().filter((other) => other.dataset.group === group);
}

// No corner may pass another one of its own term.
function limitsOf(moving) {
  let [least, most] = [-Infinity, Infinity];
  for (const handle of moving) {
    const own = cornersOf(handle);
    own.forEach((other, at) => {
      if (moving.includes(other) || Number.isNaN(placeOf(other))) return;
      if (at < own.indexOf(handle)) least = Math.max(least, placeOf(other));
      else most = Math.min(most, placeOf(other));
    });
  }
  return [least, most];
}

function moveTo(handle, place) {
  const { low, high, step } = axisOf(handle);
  const { origin, direction } = handle.dataset;
  const rounded = (value) => Number((Math.round(value / step) * step).toPrecision(14));
  const inside = Math.min(Math.max(place, low), high);
  const field = fieldOf(isGrip(handle) ? cornersOf(handle)[0] : handle);
  if (isGrip(handle)) {
    const shift = rounded(inside - placeOf(handle));
    for (const each of cornersOf(handle).map(fieldOf)) {
      fields.write(each, Number((fields.numberIn(each) + shift).toPrecision(14)));
    }
  } else if (origin) {
    field.value = Math.max(step, rounded(direction * (inside - fields.numberIn(byId(origin)))));
  } else {
    const [least, most] = limitsOf(movingWith(handle));
    fields.write(field, Math.min(Math.max(rounded(inside), least), most));
  }
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

// Of the handles of a shared corner, only the highest is a stop for the Tab key.
function placeHandles() {
  const heightOf = (handle) => Number(handle.style.getPropertyValue("--height"));
  for (const handle of document.querySelectorAll(MOVABLE)) {
    const { low, high } = axisOf(handle);
    const share = (placeOf(handle) - low) / (high - low);
    handle.hidden = Number.isNaN(share);
    handle.style.left = `${100 * Math.min(Math.max(share, 0), 1)}%`;
    handle.setAttribute("aria-valuenow", placeOf(handle));
    const leader = movingWith(handle).reduce((best, other) => (heightOf(other) > heightOf(best) ? other : best));
    handle.tabIndex = leader === handle ? 0 : -1;
  }
}

// This listens while the event is on its way down, to be done before htmx reads the form.
on("input", ({ target }) => {
  const handle = handles().find((each) => fieldOf(each) === target);
  for (const other of handle ? movingWith(handle) : []) {
    if (other !== handle) fieldOf(other).value = target.value;
  }
  placeHandles();
}, true);

on("pointerdown", ({ target, pointerId }) => {
  if (target.matches(MOVABLE)) target.setPointerCapture(pointerId);
});

on("pointermove", ({ target, pointerId, clientX }) => {
  if (!target.matches?.(MOVABLE) || !target.hasPointerCapture(pointerId)) return;
  const { low, high } = axisOf(target);
  const { left, width } = target.parentElement.getBoundingClientRect();
  moveTo(target, low + ((clientX - left) / width) * (high - low));
});

const STEPS = {
  ArrowLeft: -1, ArrowDown: -1, PageDown: -10, Home: -Infinity,
  ArrowRight: 1, ArrowUp: 1, PageUp: 10, End: Infinity,
};

on("keydown", (event) => {
  const { target, key, shiftKey } = event;
  if (!target.matches(MOVABLE) || event.altKey) return;
  if (key === "Enter") target.closest("form").requestSubmit();
  if (!(key in STEPS)) return;
  event.preventDefault();
  moveTo(target, placeOf(target) + STEPS[key] * (shiftKey ? 10 : 1) * axisOf(target).step);
});

// Enter in the place of a new term adds it, and does not close the dialog.
on("keydown", (event) => {
  if (event.key !== "Enter" || event.target.id !== "edit-place") return;
  event.preventDefault();
  byId("add-term").click();
});

on("htmx:afterSwap", placeHandles);
placeHandles();
