// The rule base pages: the fields of a case, and the decision table's keys.

// A field joins the address only once it is touched, so a picked row's values stay out of it.
// This listens while the event is on its way down, to be done before htmx reads the form.
document.addEventListener("input", (event) => {
  const { target } = event;
  if (target.closest("dialog")) return;
  if (target.id === "row") return event.stopPropagation();
  const [field = target, slider] = target.closest(".control")?.querySelectorAll("input, select") ?? [];
  if (target === slider) fields.write(field, slider.valueAsNumber);
  else if (slider && !Number.isNaN(fields.numberIn(field))) slider.value = fields.numberIn(field);
  if (field.dataset.name) field.name = field.dataset.name;
  // Choosing the other axis's input swaps the two.
  const twin = target.matches("[data-axis]") && target.form.querySelector(`[data-axis]:not(#${target.id})`);
  if (twin && twin.value === target.value) twin.value = target.querySelector("[selected]").value;
}, true);

// The case goes along between the tabs that have one.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("a[data-keeps-case]")) return;
  const ofCase = [...new URLSearchParams(location.search)].filter(([name]) => /^(row|file|v\d+)$/.test(name));
  target.search = new URLSearchParams(ofCase);
});

const MOVES = {
  ArrowUp: (row, column) => [row - 1, column],
  ArrowDown: (row, column) => [row + 1, column],
  ArrowLeft: (row, column) => [row, column - 1],
  ArrowRight: (row, column) => [row, column + 1],
  Home: (row) => [row, 0],
  End: (row, _, width) => [row, width - 1],
};

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!target.matches(".decision input")) return;
  if (key === "Enter") {
    event.preventDefault();
    target.click();
  }
  if (!(key in MOVES) || event.altKey) return;
  event.preventDefault();
  const rows = [...target.closest("tbody").rows].map((row) => [...row.querySelectorAll("input")]);
  const at = rows.findIndex((cells) => cells.includes(target));
  const [row, column] = MOVES[key](at, rows[at].indexOf(target), rows[at].length);
  rows[row]?.[column]?.focus();
  rows[row]?.[column]?.click();
});

// Where the panel lies below the table, a tap on a cell would seem to do nothing.
let wasTapped = false;
document.addEventListener("pointerdown", ({ target }) => (wasTapped = target.matches(".decision input")));
document.addEventListener("keydown", () => (wasTapped = false));
document.addEventListener("htmx:afterSettle", () => {
  const [table, panel] = ["decision", "selection"].map((id) => document.getElementById(id));
  if (!wasTapped || !panel) return;
  wasTapped = false;
  if (panel.getBoundingClientRect().top > table.getBoundingClientRect().bottom) panel.scrollIntoView();
});

function showCurrentTab() {
  const tab = document.querySelector("main .tabs [aria-current]");
  if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.clientWidth / 2;
}

showCurrentTab();
document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "model" && showCurrentTab());
