// Takes `count` rating trials from inside the page, as quickly as their clips allow.
// Returns how many milliseconds each next clip took to become playable.

window.hurry = async (count) => {
  const find = (selector) => document.querySelector(selector);
  const until = (condition) =>
    new Promise((resolve) => {
      const check = () => {
        if (!condition()) return;
        observer.disconnect();
        resolve();
      };
      const observer = new MutationObserver(check);
      observer.observe(document.body, { subtree: true, childList: true, attributes: true });
      check();
    });
  const playable = () => find(".transport:not(.heard) .play:enabled");
  const waits = [];
  await until(playable);
  while (waits.length < count) {
    playable().click();
    await until(() => find("fieldset:enabled"));
    const number = Number(find("h1").textContent.match(/\d+/)[0]);
    find(`[type=radio][value="${number % 11}"]`).click();
    const start = performance.now();
    find(".actions button").click();
    await until(() => playable() || find(".code"));
    waits.push(performance.now() - start);
  }
  return waits;
};
