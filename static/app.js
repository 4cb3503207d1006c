// What the shared components do. Pages ask for it with classes and data attributes.

const on = (name, listener, capture) => document.addEventListener(name, listener, capture);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Dialogs, menus and buttons

on("click", ({ target }) => {
  for (const menu of all(".menu[open]")) {
    if (!menu.firstElementChild.contains(target)) menu.open = false;
  }
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  target.closest("[data-close]")?.closest("dialog").close();
  const copier = target.closest("[data-copy]");
  if (copier) copy(document.getElementById(copier.dataset.copy), copier);
});

on("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.firstElementChild.focus();
});

// A menu hangs from its button's right edge, unless that would put it off the screen.
on("toggle", ({ target }) => {
  if (!target.matches(".menu[open]")) return;
  const panel = target.lastElementChild;
  panel.style.translate = "";
  panel.style.translate = `${Math.max(0, 8 - panel.getBoundingClientRect().left)}px`;
}, true);

on("change", ({ target }) => {
  if (target.closest("[data-submit-on-change]")) target.form?.requestSubmit();
});

// The first half of a double click may move the page, and the second would then press another
// button. `data-confirm` asks its question before a button or a link does anything.
on("click", (event) => {
  const pressed = event.target.closest("form[method=post] button:not([type=button]), .danger, [data-confirm]");
  const question = pressed?.dataset.confirm;
  if (pressed && (event.detail > 1 || (question && !confirm(question)))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}, true);

// Enter pressed twice would send a form twice, and the browser would show the second answer.
const DOUBLE_CLICK_MS = 1000;
let lastSent = {};

on("submit", (event) => {
  const { target: form, submitter, timeStamp } = event;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const isRepeat = form === lastSent.form && submitter === lastSent.submitter;
  if (isRepeat && timeStamp - lastSent.timeStamp < DOUBLE_CLICK_MS) event.preventDefault();
  else lastSent = { form, submitter, timeStamp };
});

async function copy(source, button) {
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // Browsers offer the clipboard only over HTTPS and on loopback.
  if (navigator.clipboard) await navigator.clipboard.writeText(source.value ?? source.textContent);
  else document.execCommand("copy");
  const label = [...button.childNodes];
  button.replaceChildren("Copied");
  button.inert = true;
  setTimeout(() => {
    button.replaceChildren(...label);
    button.inert = false;
  }, 1200);
}

// Sortable tables

const orders = new Map(); // By table id, so that an order outlives a live update.
const collator = new Intl.Collator(undefined, { numeric: true });
const headings = (table) => [...table.tHead.rows[table.tHead.rows.length - 1].cells];

function sortKey(cell, numeric) {
  const text = cell?.dataset.value ?? cell?.textContent.trim() ?? "";
  return numeric ? parseFloat(text.replaceAll(",", "").replace(/^[<>]/, "")) : text;
}

function sortTable(table, column, direction) {
  const heading = headings(table)[column];
  if (!heading) return;
  for (const other of headings(table)) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const numeric = heading.classList.contains("number");
  const compare = numeric // Dashes go last, in either direction.
    ? (a, b) => isNaN(a) - isNaN(b) || direction * (a - b) || 0
    : (a, b) => direction * collator.compare(a, b);
  for (const body of table.tBodies) {
    const keyed = [...body.rows].map((row) => [sortKey(row.cells[column], numeric), row]);
    body.append(...keyed.sort(([a], [b]) => compare(a, b)).map(([, row]) => row));
  }
}

function makeSortable(table) {
  headings(table).forEach((heading, column) => {
    if (!heading.textContent.trim() || heading.matches("[data-unsorted], :has(.sort)")) return;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "sort" });
    if (table.id) button.id = `${table.id}-sort-${column}`;
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const order = [column, heading.getAttribute("aria-sort") === "ascending" ? -1 : 1];
      if (table.id) orders.set(table.id, order);
      sortTable(table, ...order);
    });
  });
  if (orders.has(table.id)) sortTable(table, ...orders.get(table.id));
}

// What scrolls must be reachable by keyboard, and whether it scrolls depends on the window.
const scrollers = new ResizeObserver((entries) => {
  for (const { target: box } of entries) {
    if (!box.isConnected) scrollers.unobserve(box);
    else if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
  }
});

function enhance(root) {
  all("table.sortable", root).forEach(makeSortable);
  for (const box of all(".table-wrap, pre", root)) scrollers.observe(box);
}

enhance(document);

// Live updates leave alone what the reader is doing.

let dropdownTouched = -Infinity;

for (const name of ["pointerdown", "keydown"]) {
  on(name, ({ target }) => {
    if (target.matches("select")) dropdownTouched = performance.now();
  });
}

// A dropdown keeps the focus after it closes. Where a browser cannot say more, it gets ten seconds.
function hasOpenDropdown(region) {
  if (CSS.supports("selector(:open)")) return region.querySelector("select:open");
  return region.querySelector("select:focus") && performance.now() - dropdownTouched < 10_000;
}

function isInUse(region) {
  return region.querySelector(".menu[open], dialog[open], :active") || hasOpenDropdown(region);
}

const isLive = (element) => element.matches("[data-live]");

on("htmx:beforeRequest", (event) => {
  const region = event.detail.elt;
  if (isLive(region) && (document.hidden || isInUse(region))) event.preventDefault();
});

// The reader may have begun while the answer was on its way.
on("htmx:beforeSwap", ({ detail }) => {
  const region = detail.requestConfig.elt;
  if (isLive(region) && isInUse(region)) detail.shouldSwap = false;
});

let restore = () => {};

on("htmx:beforeSwap", ({ detail }) => {
  const focused = document.activeElement.id;
  const folds = all("details[id]:not(.menu)", detail.target).map(({ id, open }) => [id, open]);
  const scrolls = all(".table-wrap > [id]", detail.target).map(({ id, parentElement: wrap }) => [
    id, wrap.scrollLeft, wrap.scrollTop,
  ]);
  restore = () => {
    for (const [id, open] of folds) document.getElementById(id)?.toggleAttribute("open", open);
    for (const [id, ...place] of scrolls) document.getElementById(id)?.parentElement.scrollTo(...place);
    if (document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
  };
});

on("htmx:afterSwap", ({ target }) => {
  enhance(target);
  restore();
});

// Requests that fail

const trouble = document.getElementById("trouble");
const NO_ANSWER = "The server did not answer, so this page may be out of date.";
let troubleIsFromPoll = false;

function showTrouble(message, isFromPoll) {
  if (isFromPoll && !trouble.hidden && !troubleIsFromPoll) return;
  troubleIsFromPoll = isFromPoll;
  trouble.querySelector("[data-message]").textContent = message;
  // An open dialog covers everything outside it.
  (document.querySelector("dialog[open]") ?? document.body).append(trouble);
  trouble.hidden = false;
}

// The words of our own error page. A proxy's has only its status.
function reasonOf(xhr) {
  const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
  const [title, explanation] = all("#error h1, #error p", page).map((part) => part.textContent.trim());
  if (title) return `${title}. ${explanation}`;
  return xhr.status < 500 ? `The server refused the request (${xhr.status} ${xhr.statusText}).` : NO_ANSWER;
}

on("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  const isPoll = isLive(requestConfig.elt);
  if (xhr.status === 404 && isPoll) location.reload(); // Deleted or revoked.
  else if (xhr.status >= 400) showTrouble(reasonOf(xhr), isPoll);
  else if (xhr.status && (troubleIsFromPoll || !isPoll)) trouble.hidden = true;
});

on("htmx:sendError", ({ detail }) => showTrouble(NO_ANSWER, isLive(detail.elt)));
trouble.querySelector("button").addEventListener("click", () => (trouble.hidden = true));
on("close", ({ target }) => {
  if (target.contains(trouble)) trouble.hidden = true;
}, true);
