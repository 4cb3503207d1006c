// The preview of an upload. Corrections are sent one at a time, in the order in which they were
// made, and Save waits for them. The answer is merged into the page instead of replacing it, so
// that a click, an open list or half a word is not lost to it.

const POLL_MS = 500;

const preview = document.getElementById("preview");
const unsent = document.getElementById("unsent");
const address = preview.dataset.address + location.search;
const typing = new WeakSet(); // Fields with text that has not been sent.
const browsed = new WeakSet(); // Lists in which a key has moved the choice.
const queue = [];
let isKeyDown = false;
let isSending = false;
let wantsSave = false;
let poll;

function send(fields, url = address) {
  queue.push({ fields, url });
  unsent.hidden = true;
  document.getElementById("save").disabled = false; // The correction may mend what stopped it.
  drain();
}

async function drain() {
  if (isSending) return;
  isSending = true;
  clearTimeout(poll);
  preview.ariaBusy = String(queue.length > 0);
  let page;
  do {
    const correction = queue.shift();
    page = await request(correction);
    if (!page && correction) {
      unsent.hidden = false;
      wantsSave = false;
      page = queue.length ? null : await request(); // It may have arrived all the same.
    }
  } while (queue.length);
  isSending = false;
  const newerVersion = (root) => root.querySelector("[name=replaces]").value;
  if (page && newerVersion(page) !== newerVersion(preview)) wantsSave = false; // It must be seen first.
  if (page) merge(preview, page);
  preview.ariaBusy = "false";
  showWhatTheServerHas();
  if ("reading" in preview.dataset) poll = setTimeout(drain, POLL_MS);
  else if (wantsSave) save();
}

async function request({ fields, url = address } = {}) {
  const token = preview.querySelector("[name=csrfmiddlewaretoken]").value;
  const body = fields && new URLSearchParams({ ...fields, csrfmiddlewaretoken: token });
  try {
    const response = await fetch(url, body ? { method: "POST", body, keepalive: true } : {});
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const found = response.ok && page.getElementById("preview");
    // The draft was saved meanwhile, or its owner has to sign in again.
    if (response.redirected && !found) location.assign(response.url);
    return found;
  } catch {
    return null;
  }
}

function save() {
  wantsSave = false;
  const button = document.getElementById("save");
  const wasRefused = preview.querySelector("#problems .notice.error, #layout [aria-invalid]");
  if (!button.disabled && !wasRefused) button.form.requestSubmit(button);
}

// Make an element like its new version, keeping each child that is still there.
function merge(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.id === "naming" || node.isEqualNode(fresh)) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
    else node.removeAttribute(name);
  }
  const unmatched = [...node.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    const index = unmatched.findIndex((old) => old.nodeName === child.nodeName && old.id === child.id);
    if (index < 0) return child;
    const [old] = unmatched.splice(index, 1);
    merge(old, child);
    return old;
  });
  // Only elements keep their place, since moving one takes the focus from it.
  for (const old of [...node.childNodes]) {
    if (unmatched.includes(old) || old.nodeType !== Node.ELEMENT_NODE) old.remove();
  }
  children.forEach((child, index) => {
    if (node.childNodes[index] !== child) node.insertBefore(child, node.childNodes[index] ?? null);
  });
}

function showWhatTheServerHas() {
  for (const field of preview.querySelectorAll("input, select, textarea")) {
    if (typing.has(field) || field.closest("#saving")) continue;
    if (field.matches("select")) {
      const index = Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
      if (field.selectedIndex !== index) field.selectedIndex = index;
    } else if (field.matches("[type=radio], [type=checkbox]")) field.checked = field.defaultChecked;
    else if (field.value !== field.defaultValue) field.value = field.defaultValue;
  }
}

function correctionOf(control) {
  const fields = { [control.name]: control.value };
  if (control.id === "target") return { ...fields, role: "target" };
  if (control.name === "task") return { ...fields, column: document.getElementById("target").value };
  if (control.type === "checkbox" && control.checked) fields.checked = "on";
  const column = control.closest("[data-column]")?.dataset.column;
  return column ? { ...fields, column } : fields;
}

// Each key in a closed list changes its value. Only the one that is left there is a correction.
function sendBrowsedChoice(list) {
  if (!browsed.delete(list)) return;
  typing.delete(list);
  if (isSending || !list.selectedOptions[0].defaultSelected) send(correctionOf(list));
}

preview.addEventListener("input", ({ target }) => typing.add(target));
preview.addEventListener("focusout", ({ target }) => {
  typing.delete(target);
  sendBrowsedChoice(target);
});
preview.addEventListener("change", ({ target }) => {
  if (isKeyDown && target.matches("select")) {
    browsed.add(target);
    return;
  }
  browsed.delete(target);
  typing.delete(target);
  send(correctionOf(target));
});
for (const name of ["keydown", "keypress"]) {
  preview.addEventListener(name, ({ key, target }) => {
    if (key === "Enter" || key === "Tab") return sendBrowsedChoice(target);
    isKeyDown = true;
    setTimeout(() => (isKeyDown = false));
  });
}
preview.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-column] button");
  if (button) send(correctionOf(button));
});
preview.addEventListener(
  "submit",
  (event) => {
    const { target: form, submitter } = event;
    const isBusy = isSending || "reading" in preview.dataset;
    if (submitter?.id === "start-over") send({}, submitter.formAction);
    else if (submitter?.id === "save" && isBusy) wantsSave = true;
    else if (form.id !== "layout") return;
    event.preventDefault();
    event.stopPropagation(); // The page's other scripts would take the form for sent.
  },
  { capture: true },
);

if ("reading" in preview.dataset) poll = setTimeout(drain, POLL_MS);
