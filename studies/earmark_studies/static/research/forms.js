// Small helps in forms: repeated groups, texts by language, confirming, copying and menus.

function addGroup(repeat) {
  const template = repeat.querySelector(":scope > template");
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll(repeat.dataset.repeat, repeat.dataset.count++));
  template.previousElementSibling.querySelector("input[type=text]")?.focus();
}

// Where a text is empty in the study's languages, listeners read it in another, so that one must be in sight.
function showLanguages() {
  const box = (text) => document.querySelector(`[name=languages][value="${text.dataset.language}"]`);
  const used = (text) => box(text)?.checked ?? "used" in text.dataset;
  const written = (text) => text.querySelector("input, textarea").value.trim();
  for (const text of document.querySelectorAll("[data-language]")) {
    const standsIn = written(text) && ![...text.parentElement.querySelectorAll("[data-language]")].filter(used).some(written);
    text.hidden = !(used(text) || standsIn || text.contains(document.activeElement));
  }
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

document.addEventListener("input", ({ target }) => {
  showLanguages();
  const most = target.dataset.most;
  if (most) target.setCustomValidity(target.files.length > most ? `Choose up to ${most} files at a time.` : "");
});

// The theme writes a chosen file's name into the nearest text input, which here is another field.
document.addEventListener("change", (event) => event.target.matches(".em [type=file]") && event.stopPropagation(), true);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

showLanguages();
document.querySelector(".em-error")?.scrollIntoView({ block: "center" });
