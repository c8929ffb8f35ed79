// What has been typed into a form[data-draft] outlives a reload. A draft belongs to one seat and one
// stage, or to the whole game with data-draft="game".

function key(form, step) {
  return [location.pathname, form.dataset.command, form.dataset.draft || step].join(" ");
}

export function saveDraft(form, step) {
  if (!form?.matches("[data-draft]")) return;
  sessionStorage.setItem(key(form, step), JSON.stringify([...new FormData(form)]));
}

export function restoreDrafts(root, step) {
  for (const form of root.querySelectorAll("form[data-draft]")) {
    for (const [name, value] of JSON.parse(sessionStorage.getItem(key(form, step))) ?? []) {
      const field = form.elements[name];
      // A disabled field shows what the server has, which a draft must not hide.
      if (field && !(field[0] ?? field).matches(":disabled")) field.value = value;
    }
    form.dispatchEvent(new Event("change"));
  }
}
