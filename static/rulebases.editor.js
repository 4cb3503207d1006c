// The editor of a rule base: its dialog, and the page behind it.

const on = (name, listener) => document.addEventListener(name, listener);
const byId = (id) => document.getElementById(id);
const dialog = byId("edit");

// The dialog

// It must not show the last form while it fetches the next.
dialog.addEventListener("close", () => dialog.open || byId("edit-body").replaceChildren());
on("editorDone", () => document.querySelector("dialog[open]")?.close());

// A button that is gone, or that added a condition, hands the focus on.
function focusForm(form, sender) {
  const [verb, path] = sender.name === "action" ? sender.value.split(":") : [];
  const empty = [...form.querySelectorAll(`[name^="${path}-"][name$="-input"]`)].filter(({ value }) => !value);
  const added = { row: empty.at(-1), group: empty.at(-2) }[verb];
  const problem = form.querySelector("[aria-invalid]");
  const { activeElement } = document;
  const kept = form.contains(activeElement) ? activeElement : form.querySelector(`[id="${sender.id}"]`);
  const first = [...form.querySelectorAll(".handle, select, input")].find((each) => each.checkVisibility());
  const cell = form.querySelector(".fill button");
  (problem ?? added ?? kept ?? cell ?? first)?.focus();
  form.querySelector(".notice")?.scrollIntoView({ block: "nearest" });
}

on("htmx:afterSwap", ({ target, detail }) => {
  const form = target.matches("form.edit") ? target : target.id === "edit-body" && target.querySelector("form");
  if (form) focusForm(form, detail.requestConfig.elt);
});

// A slider and its field follow each other, before htmx reads the form. The ends are no threshold.
document.addEventListener("input", ({ target }) => {
  const slider = target.form?.querySelector("[data-slides]");
  const field = slider && byId(slider.dataset.slides);
  if (target === slider) field.value = Math.min(Math.max(slider.value, 0.1), 99.9);
  else if (target === field && field.value) slider.value = field.value;
}, true);

// Enter in a cost asks for the best threshold, and does not apply the old one.
on("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".costs input")) return;
  event.preventDefault();
  byId("cheapest").click();
});

// The page behind it. What was clicked stays under the pointer, even if something above it has grown.

let anchor;

on("click", ({ target }) => {
  const button = target.closest("#model button[id]");
  if (button || !target.closest("dialog")) anchor = button && { id: button.id };
});
on("htmx:beforeSwap", ({ detail }) => {
  if (anchor && detail.target.id === "model") anchor.top = byId(anchor.id)?.getBoundingClientRect().top;
});
on("htmx:afterSwap", ({ target }) => {
  const now = target.id === "model" && anchor && byId(anchor.id);
  if (now && anchor.top !== undefined) scrollBy(0, now.getBoundingClientRect().top - anchor.top);
});

// A page that Back brings out of memory may show edits that have since been saved.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
