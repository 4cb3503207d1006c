// Filling in a decision table. A cell's hidden field holds the number of its answer.

const CELL = ".decision.fill button";
const brushOf = (cell, selector) => cell.form.querySelector(`[name=brush]${selector}`);

function paint(cell, { value, dataset }) {
  cell.nextElementSibling.value = value;
  cell.querySelector("b").textContent = dataset.words;
  cell.style.setProperty("--color", dataset.color || "transparent");
}

function move(cell, steps) {
  const cells = [...cell.form.querySelectorAll(CELL)];
  cells[cells.indexOf(cell) + steps]?.focus();
}

document.addEventListener("click", ({ target }) => {
  const cell = target.closest(CELL);
  if (!cell) return;
  paint(cell, brushOf(cell, ":checked"));
  cell.focus();
});

document.addEventListener("keydown", (event) => {
  const { target: cell, key } = event;
  if (!cell.matches(CELL) || event.altKey || event.ctrlKey || event.metaKey) return;
  const width = cell.closest("tr").querySelectorAll("button").length;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -width, ArrowDown: width }[key];
  if (steps) {
    move(cell, steps);
  } else if (/^(\d|Delete|Backspace)$/.test(key)) {
    const brush = brushOf(cell, `[value="${Number(key) || ""}"]`);
    if (brush) paint(cell, brush);
    if (brush && key.length === 1) move(cell, 1);
  } else if (key === "Enter") {
    cell.form.requestSubmit();
  } else {
    return;
  }
  event.preventDefault();
});
