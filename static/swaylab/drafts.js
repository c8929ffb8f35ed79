// What has been typed into a form[data-draft] outlives a reload. A draft belongs to one seat and one
// stage or, where data-draft has a value, to that name for the whole study.

function key(form, step) {
  return [location.pathname, form.dataset.command, form.dataset.draft || step].join(" ");
}

// A hidden or disabled field holds what the server said, which a draft must not replace.
function typed(form) {
  return [...form.elements].filter((field) => field.name && field.matches(":is(input, textarea):not([type=hidden], :disabled)"));
}

export function saveDraft(form, step) {
  if (!form?.matches("[data-draft]")) return;
  const values = typed(form).map((field) => (isTicked(field) ? field.checked : field.value));
  sessionStorage.setItem(key(form, step), JSON.stringify(values));
}

export function restoreDrafts(root, step) {
  for (const form of root.querySelectorAll("form[data-draft]")) {
    const values = JSON.parse(sessionStorage.getItem(key(form, step))) ?? [];
    const fields = typed(form);
    if (values.length !== fields.length) continue;
    fields.forEach((field, index) => (field[isTicked(field) ? "checked" : "value"] = values[index]));
    if (values.some(Boolean)) form.closest("details")?.setAttribute("open", "");
    form.dispatchEvent(new Event("change"));
  }
}

function isTicked(field) {
  return field.type === "radio" || field.type === "checkbox";
}
