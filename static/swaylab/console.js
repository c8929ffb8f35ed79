// The console's few behaviours. Everything else is forms, links and htmx.

addEventListener("click", (event) => {
  const { confirm: question, step } = event.target.dataset;
  // A double-click's second half would land on whatever the first has put in its place.
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") {
    return event.preventDefault();
  }
  if (question && !confirm(question)) event.preventDefault();
  if (step) {
    const slider = event.target.form.elements.at;
    slider.stepUp(step);
    slider.dispatchEvent(new Event("change", { bubbles: true }));
  }
});

// A monitor that has silently stopped would look like a study in which nothing happens.
addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status === 413) alert(detail.xhr.responseText);
  else document.getElementById("trouble").hidden = !detail.failed && detail.xhr.status > 0;
});
