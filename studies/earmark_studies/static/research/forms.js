// Small helps in forms: repeated groups, texts by language, confirming, copying and menus.

function addGroup(repeat) {
  const template = repeat.querySelector(":scope > template");
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll(repeat.dataset.repeat, repeat.dataset.count++));
  template.previousElementSibling.querySelector("input[type=text]")?.focus();
}

function copy(button) {
  document.getElementById(button.dataset.copy).select();
  // The clipboard API does not exist on plain HTTP.
  if (document.execCommand("copy")) button.textContent = "Copied";
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add]")) addGroup(target.closest("[data-repeat]"));
  if (target.matches("[data-remove]")) target.closest(".em-group").remove();
  if (target.matches("[data-copy]")) copy(target);
  for (const menu of document.querySelectorAll(".em-menu[open]")) menu.open = menu.contains(target) && !target.closest("a");
});

document.addEventListener("change", ({ target }) => {
  if (target.name !== "languages") return;
  for (const text of document.querySelectorAll(`[data-language="${target.value}"]`)) text.hidden = !target.checked;
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.querySelector(".em-error")?.scrollIntoView({ block: "center" });
