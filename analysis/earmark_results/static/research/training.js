// The training form shows only the inputs and the methods that suit the chosen target.

const form = document.getElementById("training");
const { predict, method, numbers, cut, quality, price } = form.elements;

function update() {
  const { labels, gives } = predict.selectedOptions[0].dataset;
  const numeric = gives === "either";
  const predicts = !numeric ? gives : cut.value ? "classes" : numbers.value;
  const shown = {
    several: predict.value.endsWith(":*"),
    numeric,
    cut: numeric || labels === "classes",
    rated: labels === "classes",
    classes: predicts !== "values",
  };
  for (const part of form.querySelectorAll("[data-when]")) part.hidden = !shown[part.dataset.when];
  cut.placeholder = shown.rated ? cut.closest("[data-usual]").dataset.usual : "";

  // Safari shows hidden options, so they are disabled too.
  for (const option of method.options) option.hidden = option.disabled = !option.dataset.predicts.includes(predicts);
  for (const group of method.querySelectorAll("optgroup")) group.hidden = !group.querySelector("option:enabled");
  if (method.selectedOptions[0].hidden) method.selectedIndex = 0;
  // A hidden setting that is out of range would stop the form without a word, unless it is disabled.
  for (const part of form.querySelectorAll("[data-method]")) {
    part.hidden = part.disabled = part.dataset.method !== method.value;
  }
}

predict.addEventListener("change", () => {
  const usual = predict.selectedOptions[0].dataset;
  for (const box of form.querySelectorAll("[name=groups]")) box.checked = box.value === usual.group;
  quality.value = usual.quality;
  price.value = usual.price;
  cut.value = numbers.value = "";
});
form.addEventListener("change", update);
cut.addEventListener("input", update);
update();
