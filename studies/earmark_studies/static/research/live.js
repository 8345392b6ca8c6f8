// Keeps a page's [data-live] regions current: quickly while a run is [data-busy], slowly where it has [data-watch].

const BUSY_MS = 500;
const WATCH_MS = 5000;

// Each response masks its CSRF token anew, which is no change.
const content = (region) => region.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
const regions = (page) => [...page.querySelectorAll("[data-live]")];
const shown = new Map(regions(document).map((region) => [region.id, content(region)]));
let timer;
let pressing = false;
// A run may end while the server draws the page, which then shows it as done beside what was there before.
let settled = !shown.size;

function touched(input) {
  if (input.type === "checkbox") return input.checked !== input.defaultChecked;
  return input.options ? input.selectedIndex > 0 : input.value !== input.defaultValue;
}

function replace(region, fresh) {
  const typed = [...region.querySelectorAll("input[id], select[id]")].filter(touched);
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  const menus = [...region.querySelectorAll("details")].map((menu) => menu.open);
  region.replaceWith(fresh);
  for (const input of typed) document.getElementById(input.id)?.replaceWith(input);
  fresh.querySelectorAll("details").forEach((menu, index) => (menu.open = menus[index] ?? false));
  if (focused) document.getElementById(focused)?.focus();
}

export async function refresh() {
  clearTimeout(timer);
  try {
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // A button that is replaced between press and release would lose its click.
    for (const fresh of pressing ? [] : regions(page)) {
      const region = document.getElementById(fresh.id);
      if (!region || shown.get(fresh.id) === content(fresh)) continue;
      shown.set(fresh.id, content(fresh));
      replace(region, fresh);
    }
  } catch {
    // The server is away for a moment, and the next turn asks again.
  }
  schedule();
}

function schedule() {
  clearTimeout(timer);
  const busy = document.querySelector("[data-busy]");
  if (busy || pressing || !settled) timer = setTimeout(refresh, BUSY_MS);
  else if (document.querySelector("[data-watch]") && !document.hidden) timer = setTimeout(refresh, WATCH_MS);
  settled = !busy;
}

addEventListener("pointerdown", () => (pressing = true));
for (const end of ["pointerup", "pointercancel", "blur"]) addEventListener(end, () => (pressing = false));
document.addEventListener("visibilitychange", () => document.hidden || !shown.size || refresh());
schedule();
